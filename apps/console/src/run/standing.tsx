import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { Notice } from '../ui/states';
import { Value } from '../ui/value';
import { Visible } from '../ui/visible';
import { type Delay, describeRunStatus } from './describe-status';
import type { Run } from './use-run';

/** Workers come and go without any change to the run. */
const DELAY_POLL_MS = 5000;

const DelayQuery = graphql(`
  query RunDelay($id: ID!) {
    node(id: $id) {
      __typename
      ... on AgentRun {
        delay {
          reason
          until
          message
        }
      }
    }
  }
`);

export function Standing({ run }: { run: Run }) {
  const words = describeRunStatus(run, useDelay(run));
  if (!words) return null;
  return (
    <Notice tone={words.tone}>
      <p>
        <strong>
          <Visible>{words.cause}</Visible>
        </strong>{' '}
        <Visible>{words.remedy}</Visible>
      </p>
      {words.detail && <Value value={words.detail} />}
    </Notice>
  );
}

function useDelay({ id, status }: Run): Delay | null {
  const enabled = status === 'PENDING' || status === 'RUNNING';
  const { data } = useGraphql(
    DelayQuery,
    { id },
    { enabled, live: (changed) => changed.id === id, refetchInterval: DELAY_POLL_MS },
  );
  return enabled && data?.node?.__typename === 'AgentRun' ? data.node.delay : null;
}
