import { createClient } from 'graphql-ws/client';
import { useSyncExternalStore } from 'react';
import { queryClient } from './query-client';

const LONGEST_PAUSE_MS = 5000;

let isReconnecting = false;
const listeners = new Set<() => void>();

/** The page's one connection. It opens with the first subscription, and never gives up. */
export const socket = createClient({
  url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
  retryAttempts: Infinity,
  shouldRetry: () => true,
  retryWait: (retries) =>
    new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** retries, LONGEST_PAUSE_MS))),
  on: {
    connected: () => setReconnecting(false),
    closed: (event) => setReconnecting((event as CloseEvent).code !== 1000),
  },
});

export function useIsReconnecting(): boolean {
  return useSyncExternalStore(subscribe, () => isReconnecting);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function setReconnecting(value: boolean): void {
  if (value === isReconnecting) return;
  isReconnecting = value;
  for (const listener of listeners) listener();
  // On a loss, reading again finds out whether the session has ended. On return, it catches up.
  void queryClient.invalidateQueries();
}
