import { isSettled, latestCalls, openHolds, type RunState } from '../state/run-state';

export const ACTIVITIES = ['QUEUE', 'MODEL', 'TOOLS', 'PEOPLE', 'SUB_AGENTS', 'STOPPED'] as const;

export interface Activity {
  kind: (typeof ACTIVITIES)[number];
  /** The step that it belongs to, or 0 before the first. */
  step: number;
}

/** What a run in this state spends its time on. Nothing, once it has ended for good. */
export function activityOf(state: RunState): Activity | undefined {
  const { ending, steps } = state;
  if (ending && ending.status !== 'FAILED') return undefined;
  const kind = kindOf(state);
  const last = steps.at(-1);
  const hasAnswered = last?.calls.length === 0 && last.objection === undefined;
  return { kind, step: steps.length + (kind === 'MODEL' && !hasAnswered ? 1 : 0) };
}

function kindOf(state: RunState): Activity['kind'] {
  if (state.ending || state.suspension) return 'STOPPED';
  const open = latestCalls(state).filter((call) => !isSettled(call));
  if (open.some(({ phase }) => phase.kind === 'sent')) return 'TOOLS';
  if (openHolds(state).length > 0) return 'PEOPLE';
  if (open.some(({ child }) => child?.isOutOfBudget)) return 'STOPPED';
  if (open.some(({ phase }) => phase.kind === 'delegated')) return 'SUB_AGENTS';
  return open.length > 0 ? 'QUEUE' : 'MODEL';
}
