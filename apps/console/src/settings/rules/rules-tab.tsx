import { ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../api/graphql';
import { useGraphql } from '../../api/use-graphql';
import { isAdmin, useViewer } from '../../shell/viewer';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Card, Section } from '../../ui/page';
import { Empty, Loaded } from '../../ui/states';
import { Visible } from '../../ui/visible';
import type { Rule } from './rule';
import { describeApproval, describeScope } from './describe-rule';
import { RulesEditor } from './rules-editor';
import styles from './rules.module.css';

const Rules = graphql(`
  query OrganizationRules {
    viewer {
      organization {
        rules
        rulesVersion
        agents {
          name
        }
      }
    }
  }
`);

export function RulesTab() {
  const query = useGraphql(Rules, {});
  const [isEditing, setEditing] = useState(false);
  const canEdit = isAdmin(useViewer());
  return (
    <Loaded query={query}>
      {({ viewer: { organization } }) => {
        const rules = organization.rules as Rule[];
        return (
          <Section
            title="Rules"
            description="They apply to every agent, on top of its own. A denial wins. Otherwise every rule that matches must be met."
            actions={
              canEdit &&
              !isEditing && (
                <Button variant="primary" onClick={() => setEditing(true)}>
                  {rules.length > 0 ? 'Edit rules' : 'Add a rule'}
                </Button>
              )
            }
          >
            {isEditing ? (
              <RulesEditor
                saved={rules}
                version={organization.rulesVersion}
                agentNames={[...new Set(organization.agents.map(({ name }) => name))]}
                onClose={() => setEditing(false)}
              />
            ) : (
              <RuleList rules={rules} />
            )}
          </Section>
        );
      }}
    </Loaded>
  );
}

function RuleList({ rules }: { rules: Rule[] }) {
  if (rules.length === 0) {
    return (
      <Card>
        <Empty icon={ShieldCheck} title="The organization has no rules">
          Each agent still follows its own. Owners and admins can add rules that no agent can turn
          off.
        </Empty>
      </Card>
    );
  }
  return (
    <ol className={styles.rules} aria-label="Rules">
      {rules.map((rule, at) => (
        <li key={at}>
          <div className={styles.heading}>
            <h3>
              <Visible>{rule.name ?? `Rule ${at + 1}`}</Visible>
            </h3>
            {rule.action === 'deny' ? (
              <Badge tone="danger">Denies</Badge>
            ) : (
              <Badge tone="warning">Needs approval</Badge>
            )}
          </div>
          <p>
            <Visible>{describeScope(rule)}</Visible>
            {rule.when && (
              <>
                {' when '}
                <code className={styles.condition}>
                  <Visible>{rule.when}</Visible>
                </code>
              </>
            )}
            . <Visible>{describeApproval(rule)}</Visible>
          </p>
          {rule.reason && (
            <p>
              Gives the reason “<Visible>{rule.reason}</Visible>”
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}
