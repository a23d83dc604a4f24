import type { Entry } from './entry';
import type { RunStatus } from '../status';

/** Salt and body are hashed as one text, so only this length says where the body begins. */
export const SALT_BYTES = 16;

const ALWAYS_SIGNED = new Set<Entry['type']>([
  'decided',
  'completed',
  'failed',
  'cancelled',
  'erased',
]);

/** No hash covers a signature, so only the entries can show that one was taken away. */
export function needsSignature(entries: Entry[]): boolean {
  return entries.some(({ type }) => ALWAYS_SIGNED.has(type));
}

/** How a run has ended by its hashed entries. Null while it has not. */
export function getEndingAfter(before: RunStatus | null, entries: Entry[]): RunStatus | null {
  return entries.reduce((ending, { type }) => {
    if (type === 'completed') return 'COMPLETED';
    if (type === 'failed') return 'FAILED';
    if (type === 'cancelled') return 'CANCELLED';
    return type === 'retried' ? null : ending;
  }, before);
}
