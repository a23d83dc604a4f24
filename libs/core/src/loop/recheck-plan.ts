import type { Entry } from '../journal/entry';
import { isRuling } from '../journal/journal';
import { callOf, type RunState } from '../state/run-state';
import { KnownWrites } from '../writes/known-writes';
import { listInfluences } from './admit-call';
import type { Turn } from './agent';
import { findTool } from './plan-call';

/** Whether the gate would have decided these entries the same way, had it known what `now` does. */
export function isPlanUnchanged(
  planned: Turn,
  now: Turn,
  state: RunState,
  entries: Entry[],
): boolean {
  const calls = entries
    .filter(isRuling)
    .flatMap(({ callId }) => (callId ? callOf(state, callId) : []));
  const [before, after] = [planned, now].map((turn) => {
    const known = new KnownWrites(turn, state);
    const influences = calls.map((call) => {
      const tool = findTool(turn, call);
      return tool && listInfluences({ turn, state, known, call, tool, args: call.arguments ?? {} });
    });
    return JSON.stringify(influences);
  });
  return before === after;
}
