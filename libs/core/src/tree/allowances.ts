import { type Budget, byUnit, spent, tighterOf, UNITS } from '../agent/budget';
import { isSettled, latestCalls, type RunState } from '../state/run-state';
import type { Agent } from '../state/turn';

type Unit = keyof Budget;

/** A run, with those of its children that have not ended. */
export interface RunTree {
  id: string;
  state: RunState;
  children: RunTree[];
}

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
  const limit = budgetOf(state, budget);
  return byUnit((unit) => leftOf(limit[unit], spent(state.usage)[unit]) / children.length);
}

export function awaitedChildIds(state: RunState): string[] {
  return awaitedChildren(state).flatMap(({ id }) => id ?? []);
}

/** Shares the unspent, unallocated budget among the children that have run out of theirs. */
export function newAllowances(tree: RunTree): { childId: string; allowance: Budget }[] {
  const limit = budgetOf(tree.state);
  const shareIn = (unit: Unit) => leftOf(limit[unit], committed(tree, unit)) / tree.children.length;
  return tree.children
    .filter((child) => isStopped(tree, child))
    .map((child) => ({
      childId: child.id,
      allowance: byUnit((unit) => committed(child, unit) + shareIn(unit)),
    }));
}

/** The units in which children that are still going may already use more than this new budget. */
export function overcommittedUnits(tree: RunTree, budget: Budget): Unit[] {
  return UNITS.filter((unit) => {
    const limit = budget[unit] ?? Infinity;
    return committed(tree, unit) > Math.max(limit, spent(tree.state.usage)[unit]) * ROUNDING;
  });
}

/** Shares of dollars do not add up exactly. */
const ROUNDING = 1 + 1e-9;

/** The most that a tree can come to use. A child reports only as it rests, so its whole share counts. */
function committed(tree: RunTree, unit: Unit): number {
  return tree.children.reduce((sum, child) => {
    const known = awaitedChildren(tree.state).find(({ id }) => id === child.id);
    const reported = known ? spent(known.usage)[unit] : 0;
    const share = isStopped(tree, child) ? 0 : (child.state.allowance?.[unit] ?? Infinity);
    return sum - reported + Math.max(share, committed(child, unit));
  }, spent(tree.state.usage)[unit]);
}

function isStopped({ state }: RunTree, child: RunTree): boolean {
  return awaitedChildren(state).some(({ id, isOutOfBudget }) => id === child.id && isOutOfBudget);
}

function awaitedChildren(state: RunState) {
  return latestCalls(state).flatMap(({ phase, child }) =>
    phase.kind === 'delegated' && child ? child : [],
  );
}

function leftOf(limit: number | undefined, used: number): number {
  return limit === undefined ? Infinity : Math.max(0, limit - used);
}
