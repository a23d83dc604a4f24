import type { Rule } from '../agent/definition';
import type { Entry } from '../journal/entry';
import type { Expiry, Hold } from '../journal/hold';
import { openHolds, type RunState } from '../state/run-state';

/** The earliest deadline and the sterner action, so that no rule can soften another. */
export function computeExpiry(rules: Rule[], now: number, earlier?: Expiry): Expiry | undefined {
  const deadlines = rules.flatMap(({ expiresMs, onExpiry = 'deny' }): Expiry[] =>
    expiresMs === undefined ? [] : [{ at: now + expiresMs, action: onExpiry }],
  );
  if (earlier) deadlines.push(earlier);
  if (deadlines.length === 0) return undefined;
  const fails = deadlines.some(({ action }) => action === 'fail');
  return { at: Math.min(...deadlines.map(({ at }) => at)), action: fails ? 'fail' : 'deny' };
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
