import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';

const WaitingCount = graphql(`
  query WaitingCount {
    viewer {
      organization {
        agentRuns(first: 1, filter: { awaitingMe: true }) {
          totalCount
        }
      }
    }
  }
`);

export function useWaitingCount(): number {
  const { data } = useGraphql(WaitingCount, {}, { live: true });
  return data?.viewer.organization.agentRuns.totalCount ?? 0;
}
