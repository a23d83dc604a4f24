import { graphql, type ResultOf } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';

/** A pause changes no run while none is at work, so no notice tells of it. */
const POLL_MS = 5000;

const PausesQuery = graphql(`
  query Pauses {
    viewer {
      organization {
        pauses {
          agentName
          reason
          isEverywhere
          pausedAt
          pausedBy {
            email
          }
        }
      }
    }
  }
`);

export type Pause = ResultOf<typeof PausesQuery>['viewer']['organization']['pauses'][number];

export function usePauses(): Pause[] {
  const { data } = useGraphql(PausesQuery, {}, { refetchInterval: POLL_MS });
  return data?.viewer.organization.pauses ?? [];
}

export function nameScope({ agentName, isEverywhere }: Pause): string {
  return `${agentName ?? 'all agents'}${isEverywhere ? ' in every organization' : ''}`;
}
