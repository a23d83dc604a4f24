import { print } from '@0no-co/graphql.web';
import type { Query } from '@tanstack/react-query';
import { useEffect } from 'react';
import { graphql, type ResultOf } from './graphql';
import { queryClient } from './query-client';
import { socket } from './socket';

const GATHER_MS = 150;
const RESUBSCRIBE_MS = 2000;

const RunChanged = graphql(`
  subscription RunChanged($organizationId: ID!) {
    agentRunChanged(organizationId: $organizationId) {
      id
      conversationId
    }
  }
`);

type ChangedRun = ResultOf<typeof RunChanged>['agentRunChanged'];

/** Which changes of runs make a query read again. */
export type Live = boolean | ((run: ChangedRun) => boolean);

/** Keeps every live query current, with one subscription and one round of reads at a time. */
export function useRunChanges(organizationId: string): void {
  useEffect(() => followRuns(organizationId), [organizationId]);
}

function followRuns(organizationId: string): () => void {
  const changed = new Map<string, ChangedRun>();
  let isRefreshing = false;
  let stop: () => void;

  async function refresh() {
    isRefreshing = true;
    while (changed.size > 0) {
      const runs = [...changed.values()];
      changed.clear();
      await readAgain((live) => live === true || (live !== false && runs.some(live)));
      await new Promise((resolve) => setTimeout(resolve, GATHER_MS));
    }
    isRefreshing = false;
  }

  function subscribe() {
    stop = socket.subscribe<ResultOf<typeof RunChanged>>(
      { query: print(RunChanged), variables: { organizationId } },
      {
        next: ({ data }) => {
          if (data) changed.set(data.agentRunChanged.id, data.agentRunChanged);
          if (!isRefreshing) void refresh();
        },
        error: () => {
          const timer = setTimeout(() => {
            subscribe();
            void readAgain((live) => live !== false);
          }, RESUBSCRIBE_MS);
          stop = () => clearTimeout(timer);
        },
        complete: () => undefined,
      },
    );
  }

  subscribe();
  // What changed between a query's first read and the connection was announced to nobody.
  const stopCatchingUp = socket.on('connected', () => void readAgain((live) => live !== false));
  return () => {
    stopCatchingUp();
    stop();
  };
}

async function readAgain(isAffected: (live: Live) => boolean): Promise<void> {
  const predicate = ({ meta }: Query) => isAffected((meta?.live ?? false) as Live);
  // A first read that is under way would be taken for the new one, though it may predate the change.
  const underWay = { predicate, fetchStatus: 'fetching' } as const;
  await queryClient.refetchQueries(underWay, { cancelRefetch: false });
  await queryClient.invalidateQueries({ predicate });
}
