import { useSyncExternalStore } from 'react';
import { formatDate, formatDistance } from './format';

let now = Date.now();
const listeners = new Set<() => void>();

setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Something that depends on the time. The component renders again only when that changes. */
export function useClock<Value extends string | number | boolean>(read: (now: number) => Value) {
  return useSyncExternalStore(subscribe, () => read(now));
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatDate(at)}>
      {useClock((time) => formatDistance(at, time))}
    </time>
  );
}
