import { useRef } from 'react';

/** A request that is sent again because no answer came starts no second run. */
export function useIdempotencyKey() {
  const last = useRef<{ content: string; key: string }>(undefined);
  return {
    keyFor(content: string): string {
      if (last.current?.content !== content) last.current = { content, key: generateKey() };
      return last.current.key;
    },
    forget() {
      last.current = undefined;
    },
  };
}

/** A page served over plain HTTP has no `crypto.randomUUID`. */
function generateKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
