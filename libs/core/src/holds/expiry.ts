import type { Rule } from '../agent/definition';
import type { Entry, Expiry, Hold } from '../journal/entry';
import { openHolds, type RunState } from '../state/run-state';

/** The earliest of the rules' deadlines, and of one that the hold already had. */
export function expiryOf(rules: Rule[], now: number, earlier?: Expiry): Expiry | undefined {
  const deadlines = rules.flatMap(({ expiresMs, onExpiry = 'deny' }): Expiry[] =>
    expiresMs === undefined ? [] : [{ at: now + expiresMs, action: onExpiry }],
  );
  return [...(earlier ? [earlier] : []), ...deadlines].toSorted((a, b) => a.at - b.at)[0];
}

export function isOverdue({ expiry }: Hold, now: number): boolean {
  return expiry !== undefined && expiry.at <= now;
}

/** A descendant's hold expires in its own run. */
export function expireHolds(state: RunState, now: number): Entry[] {
  return openHolds(state)
    .filter((hold) => !hold.child && isOverdue(hold, now))
    .map(({ holdId }) => ({ type: 'expired', holdId }));
}
