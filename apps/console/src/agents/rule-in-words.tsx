import { graphql, type ResultOf } from '../api/graphql';
import { approverInWords } from '../holds/hold-words';
import { Badge } from '../ui/badge';
import { formatCount, formatDuration, formatEither } from '../ui/format';
import { Visible } from '../ui/visible';
import styles from './agents.module.css';

export const RuleFragment = graphql(`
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

export function RuleInWords({ rule }: { rule: Rule }) {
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
  const people = by?.map(approverInWords) ?? [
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
