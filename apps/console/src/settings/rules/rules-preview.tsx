import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../api/graphql';
import { Badge } from '../../ui/badge';
import { formatCount } from '../../ui/format';
import { Section } from '../../ui/page';
import { Notice } from '../../ui/states';
import { Value } from '../../ui/value';
import { Visible } from '../../ui/visible';
import styles from './rules.module.css';

export const PreviewRules = graphql(`
  query PreviewRules($input: PreviewRulesInput!) {
    previewRules(input: $input) {
      examined
      isComplete
      matches {
        runId
        agentName
        toolName
        arguments
        action
        ruleNames
        unevaluatedRuleNames
        reason
      }
    }
  }
`);

type Preview = ResultOf<typeof PreviewRules>['previewRules'];

export function RulesPreview({ preview }: { preview: Preview }) {
  const unevaluated = preview.matches.filter((match) => match.unevaluatedRuleNames.length > 0);
  return (
    <div ref={reveal} tabIndex={-1} className={styles.preview}>
      <Section title="Preview" description={formatSummary(preview)}>
        {unevaluated.length > 0 && (
          <Notice tone="warning">
            For {unevaluated.length} of these, a condition could not be worked out, which counts as
            a match. Most often the call lacks an argument. Check its spelling, name the rule's
            tools, or test for it first, as in <code>has(args.amount)</code>.
          </Notice>
        )}
        {preview.matches.length > 0 && (
          <ol className={styles.rules} aria-label="Matches">
            {preview.matches.map((match, at) => (
              <Match key={at} match={match} />
            ))}
          </ol>
        )}
      </Section>
    </div>
  );
}

/** It appears below a form that may fill the screen. */
function reveal(element: HTMLElement | null): void {
  element?.focus();
}

function formatSummary({ examined, matches, isComplete }: Preview): string {
  if (examined === 0) return 'There are no past calls to try these rules on.';
  const denied = matches.filter(({ action }) => action === 'DENY').length;
  const counts = `Of ${formatCount(examined)} tried, ${matches.length - denied} would have been held and ${denied} denied.`;
  return `${counts} ${isComplete ? '' : 'Older runs were not tried. '}Nothing is saved yet.`;
}

function Match({ match }: { match: Preview['matches'][number] }) {
  const { runId, agentName, toolName, action, ruleNames, unevaluatedRuleNames, reason } = match;
  return (
    <li>
      <div className={styles.heading}>
        <h3>
          <Visible>{toolName ?? 'A message'}</Visible> in{' '}
          <Link to={`/runs/${runId}`} target="_blank">
            a run of {agentName}
          </Link>
        </h3>
        {action === 'DENY' ? (
          <Badge tone="danger">Would be denied</Badge>
        ) : (
          <Badge tone="warning">Would be held</Badge>
        )}
      </div>
      <p>
        <Visible>{`By ${ruleNames.join(', ')}${reason ? `: ${reason}` : ''}`}</Visible>
      </p>
      {unevaluatedRuleNames.length > 0 && (
        <strong className={styles.unevaluated}>
          Could not be worked out: <Visible>{unevaluatedRuleNames.join(', ')}</Visible>
        </strong>
      )}
      <Value value={match.arguments} />
    </li>
  );
}
