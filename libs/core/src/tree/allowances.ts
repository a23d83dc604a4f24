import { shareOf, tighterOf, type Budget } from '../agent/budget';
import { NO_USAGE } from '../agent/usage';
import type { Agent } from '../loop/agent';
import { isSettled, latestCalls, type RunState } from '../state/run-state';

/** The agent's budget, as retries have changed it, within what the run's parent allows. */
export function budgetOf(state: RunState, ofAgent?: Budget): Budget {
  return tighterOf({ ...ofAgent, ...state.budget }, state.allowance ?? {});
}

/** The sub-agents of one step run side by side, so each gets an equal share of what is left. */
export function firstAllowance(state: RunState, { budget, tools }: Agent): Budget {
  const children = latestCalls(state).filter(
    (call) =>
      !isSettled(call) &&
      tools().some(({ kind, name }) => kind === 'agent' && name === call.request.name),
  );
  return shareOf(budgetOf(state, budget), state.usage, children.length, NO_USAGE);
}

/** Shares what is left of the budget among the children that have stopped for want of it. */
export function newAllowances(state: RunState): { childId: string; allowance: Budget }[] {
  const children = latestCalls(state).flatMap(({ phase, child }) =>
    phase.kind === 'delegated' && child ? child : [],
  );
  return children.flatMap(({ id, usage, isOutOfBudget }) =>
    id && isOutOfBudget
      ? { childId: id, allowance: shareOf(budgetOf(state), state.usage, children.length, usage) }
      : [],
  );
}
