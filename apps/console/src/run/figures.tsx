import { ShieldAlert, ShieldCheck } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { Elapsed } from '../runs/elapsed';
import { formatCount, formatUsd } from '../ui/format';
import { Visible } from '../ui/visible';
import styles from './run.module.css';
import type { Run } from './use-run';

const VerificationQuery = graphql(`
  query RunVerification($id: ID!) {
    node(id: $id) {
      __typename
      ... on AgentRun {
        verification {
          isVerified
          problem
        }
      }
    }
  }
`);

export function Figures({ run }: { run: Run }) {
  const { inputTokens, outputTokens, costUsd } = run.usage;
  const costNote = run.children.length > 0 ? 'With its sub-agents' : run.model;
  const noPriceNote = run.children.length > 0 ? 'Some steps had no price' : 'No price is known';
  const noCostNote = run.stepCount === 0 ? 'No step has finished' : noPriceNote;
  return (
    <dl className={styles.figures}>
      <Figure label="Duration" note={formatCount(run.stepCount, 'step')}>
        <Elapsed run={run} />
      </Figure>
      <Figure
        label="Tokens"
        note={`${formatCount(inputTokens)} in, ${formatCount(outputTokens)} out`}
      >
        {formatCount(inputTokens + outputTokens)}
      </Figure>
      <Figure label="Cost" note={costUsd === null ? noCostNote : costNote}>
        {costUsd === null ? '–' : formatUsd(costUsd)}
      </Figure>
      <Verification run={run} />
    </dl>
  );
}

/** The check reads every signature, so it is repeated when the status changes and not at each event. */
function Verification({ run: { id, status } }: { run: Run }) {
  const { data, error, refetch } = useGraphql(VerificationQuery, { id });
  const checkedAs = useRef(status);
  useEffect(() => {
    if (checkedAs.current !== status) void refetch();
    checkedAs.current = status;
  }, [status, refetch]);

  if (error || data?.node?.__typename !== 'AgentRun')
    return (
      <Figure label="Record" note={error?.message ?? 'Reading its signatures'}>
        {error ? 'Not checked' : 'Checking…'}
      </Figure>
    );
  const { isVerified, problem } = data.node.verification;
  return (
    <Figure label="Record" note={problem ?? 'Hashes and signatures match'}>
      <span className={styles.verdict} data-verified={isVerified}>
        {isVerified ? <ShieldCheck /> : <ShieldAlert />}
        {isVerified ? 'Verified' : 'Does not verify'}
      </span>
    </Figure>
  );
}

function Figure({ label, note, children }: { label: string; note: string; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd className={styles.figure}>{children}</dd>
      <dd>
        <Visible>{note}</Visible>
      </dd>
    </div>
  );
}
