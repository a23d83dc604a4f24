import { ShieldCheck } from 'lucide-react';
import { graphql, type ResultOf } from '../api/graphql';
import { describeApprover } from '../holds/describe-hold';
import { Badge } from '../ui/badge';
import { formatCount, formatDuration, formatEither } from '../ui/format';
import { Card, Section } from '../ui/page';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import styles from './agents.module.css';
import { DEMO, StandIn } from './stand-in';

const RuleFragment = graphql(`
  fragment AgentRule on AgentRule {
    name
    source
    tools
    when
    action
    by
    quorum
    notRequester
    expiresInSeconds
  }
`);

type Rule = ResultOf<typeof RuleFragment>;

function RuleInWords({ rule }: { rule: Rule }) {
  return (
    <li>
      <div>
        <p>
          <Visible>{subjectOf(rule)}</Visible>{' '}
          {rule.action === 'DENY' ? 'is refused' : 'waits for approval'}
          {rule.when && (
            <>
              {' '}
              when{' '}
              <code className={styles.condition}>
                <Visible>{rule.when}</Visible>
              </code>
            </>
          )}
        </p>
        {rule.action === 'ASK' && (
          <p className={styles.faint}>
            <Visible>{approvalOf(rule)}</Visible>
          </p>
        )}
      </div>
      <div className={styles.badges}>
        {rule.name && (
          <Badge>
            <Visible>{rule.name}</Visible>
          </Badge>
        )}
        {rule.source === 'ORGANIZATION' && <Badge tone="accent">For every agent</Badge>}
      </div>
    </li>
  );
}

function subjectOf({ tools }: Rule): string {
  if (tools.length === 0) return 'A message to the agent';
  return tools.includes('*') ? 'A call of any tool' : `A call of ${formatEither(tools)}`;
}

function approvalOf({ by, quorum, notRequester, expiresInSeconds }: Rule): string {
  const people = by?.map(describeApprover) ?? [
    'an owner',
    'an admin',
    ...(notRequester ? [] : ['whoever asked']),
  ];
  return [
    `It needs ${formatCount(quorum, 'approval')} from ${formatEither(people)}.`,
    notRequester && 'Whoever asked does not count.',
    expiresInSeconds && `They have ${formatDuration(expiresInSeconds * 1000)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const DefinitionFragment = graphql(
  `
    fragment Definition on AgentDefinition {
      prompt
      model
      backend
      maxSteps
      skills
      tools {
        name
        type
        description
        effect
        isGuarded
      }
      rules {
        ...AgentRule
      }
    }
  `,
  [RuleFragment],
);

type Shown = ResultOf<typeof DefinitionFragment>;

const TYPES = {
  HTTP: 'Web request',
  FUNCTION: 'Code',
  MCP: 'MCP server',
  AGENT: 'Another agent',
  HUMAN: 'Asks a person',
};
const EFFECTS = {
  READ: 'Only reads',
  IDEMPOTENT: 'Changes things, safe to repeat',
  WRITE: 'Changes things',
};

interface DefinitionProps {
  definition: Shown;
  defaultBackend: string | null;
}

export function Definition({ definition, defaultBackend }: DefinitionProps) {
  const { prompt, model, maxSteps, skills, tools, rules } = definition;
  const backend = defaultBackend ?? definition.backend;
  return (
    <>
      <Section title="Tools">
        {tools.length === 0 ? (
          <p className={styles.faint}>It has none, so it can only talk.</p>
        ) : (
          <ul className={styles.rows}>
            {tools.map((tool) => (
              <Tool key={tool.name} tool={tool} />
            ))}
          </ul>
        )}
      </Section>
      <Section title="Rules">
        {rules.length === 0 ? (
          <p className={styles.faint}>No rule holds or refuses any of its calls.</p>
        ) : (
          <ul className={styles.rows}>
            {rules.map((rule, index) => (
              <RuleInWords key={index} rule={rule} />
            ))}
          </ul>
        )}
      </Section>
      <Section title="Prompt and model">
        <Card>
          {prompt ? (
            <div>
              <Value value={prompt} />
            </div>
          ) : (
            <p className={styles.faint}>It has no prompt.</p>
          )}
          <Fields>
            {model && (
              <Labelled label="Model">
                <Visible>{model}</Visible>
              </Labelled>
            )}
            {(backend ?? !model) && (
              <Labelled label="Backend">
                {backend === DEMO ? <StandIn /> : (backend ?? "The server's default")}
              </Labelled>
            )}
            <Labelled label="Steps in a run">At most {maxSteps}</Labelled>
            {skills.length > 0 && (
              <Labelled label="Skills">
                <Visible>{skills.join(', ')}</Visible>
              </Labelled>
            )}
          </Fields>
        </Card>
      </Section>
    </>
  );
}

function Tool({ tool }: { tool: Shown['tools'][number] }) {
  return (
    <li>
      <div>
        <strong>
          <Visible>{tool.name}</Visible>
        </strong>{' '}
        <span className={styles.faint}>· {TYPES[tool.type]}</span>
        {tool.description && (
          <p className={styles.faint}>
            <Visible>{tool.description}</Visible>
          </p>
        )}
      </div>
      <div className={styles.badges}>
        {tool.effect && <Badge>{EFFECTS[tool.effect]}</Badge>}
        {tool.isGuarded ? (
          <Badge tone="success">
            <ShieldCheck />
            {tool.type === 'MCP' ? 'Has rules' : 'Guarded'}
          </Badge>
        ) : (
          <Badge tone={tool.effect && tool.effect !== 'READ' ? 'warning' : 'neutral'}>
            No rule
          </Badge>
        )}
      </div>
    </li>
  );
}
