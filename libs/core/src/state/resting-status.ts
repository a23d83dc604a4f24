import type { Suspension } from '../agent/tool';
import type { RunStatus } from '../status';
import { hasChildAtWork, isSettled, listLatestCalls, openHolds, type RunState } from './run-state';

/** Why a run with no open hold cannot go on by itself. */
export function findSuspension(state: RunState): Suspension | undefined {
  if (state.suspension) return state.suspension;
  const unsettled = listLatestCalls(state).filter((call) => !isSettled(call));
  const isWaiting =
    unsettled.length > 0 && unsettled.every(({ phase }) => phase.kind === 'delegated');
  if (!isWaiting && !(state.hasLapsed && hasChildAtWork(state))) return undefined;
  const isOutOfBudget = unsettled.some(({ child }) => child?.isOutOfBudget);
  return { reason: isOutOfBudget ? 'BUDGET' : 'CHILD_RUN', missing: [] };
}

/** What a decision, a late result or a child's report makes of a run's status. */
export function getStatusAfterSettling(status: RunStatus, state: RunState): RunStatus {
  if (status !== 'AWAITING_APPROVAL' && status !== 'SUSPENDED') return status;
  if (state.hasLapsed && !hasChildAtWork(state)) return 'PENDING';
  if (openHolds(state).length > 0) return 'AWAITING_APPROVAL';
  return findSuspension(state) ? 'SUSPENDED' : 'PENDING';
}
