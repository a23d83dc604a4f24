import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { graphql, type ResultOf, type VariablesOf } from '../api/graphql';
import { request } from '../api/request';
import { useGraphql } from '../api/use-graphql';

const FILTERS = {
  mine: { awaitingMe: true },
  all: { status: ['AWAITING_APPROVAL'] },
} satisfies Record<string, VariablesOf<typeof WaitingRuns>['filter']>;

const RECOUNT_MS = 15_000;

export type Scope = keyof typeof FILTERS;

const WaitingRuns = graphql(`
  query WaitingRuns($filter: AgentRunFilter!) {
    viewer {
      organization {
        agentRuns(first: 50, filter: $filter, orderBy: { field: CREATED_AT, direction: ASC }) {
          pageInfo {
            hasNextPage
          }
          edges {
            node {
              id
              updatedAt
            }
          }
        }
      }
    }
  }
`);

const WaitingHolds = graphql(`
  query WaitingHolds($filter: AgentRunFilter!) {
    viewer {
      organization {
        agentRuns(first: 50, filter: $filter, orderBy: { field: CREATED_AT, direction: ASC }) {
          totalCount
          edges {
            node {
              id
              agentName
              pendingApprovals {
                toolCallId
                kind
                reason
                toolName
                subAgentName
                openedAt
                sentAt
                viewerCanDecide
              }
            }
          }
        }
      }
    }
  }
`);

export interface Place {
  runId: string;
  holdId: string;
}

export function toHoldKey({ runId, holdId }: Place): string {
  return `${runId} ${holdId}`;
}

export type Waiting = ReturnType<typeof getWaitingHolds>;
export type Item = Waiting['items'][number];

/**
 * The oldest open holds. Reading one verifies its run's record, so they are read again only when a
 * far cheaper query, which follows every run, shows that the waiting ones have changed.
 * That query counts nothing, since a count reads them all. Those beyond the page are counted at intervals.
 */
export function useWaiting(scope: Scope) {
  const variables = { filter: FILTERS[scope] };
  const versions = useGraphql(WaitingRuns, variables, { live: true });
  return useQuery({
    queryKey: ['waiting', scope, versions.data],
    queryFn: async ({ signal }) =>
      getWaitingHolds(await request(WaitingHolds, variables, signal), scope),
    enabled: !versions.isPending,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchInterval:
      versions.data?.viewer.organization.agentRuns.pageInfo.hasNextPage && RECOUNT_MS,
  });
}

export function useWaitingCount(): number {
  const { data } = useWaiting('mine');
  return data ? data.items.length + data.runsBehind : 0;
}

function getWaitingHolds({ viewer }: ResultOf<typeof WaitingHolds>, scope: Scope) {
  const { edges, totalCount } = viewer.organization.agentRuns;
  const items = edges.flatMap(({ node: { pendingApprovals, ...run } }) =>
    pendingApprovals
      .filter(({ viewerCanDecide }) => viewerCanDecide || scope === 'all')
      .map((hold) => {
        const place = { runId: run.id, holdId: hold.toolCallId };
        return { ...place, key: toHoldKey(place), run, hold };
      }),
  );
  return { items, runsBehind: Math.max(totalCount - edges.length, 0) };
}
