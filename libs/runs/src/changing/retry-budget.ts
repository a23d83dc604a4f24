import {
  awaitedChildIds,
  type Budget,
  isUnpriced,
  newAllowances,
  overcommittedUnits,
  type Person,
  Refusal,
  type RunTree,
} from '@holdpoint/core';
import type { LockedRun } from './locked-run';

/** Refuses a budget that the run could pass without noticing. */
export async function checkNewBudget(locked: LockedRun, budget: Budget): Promise<void> {
  const tree = await lockTree(locked, await locked.state());
  if (budget.usd !== undefined && isUnpriced(tree.state.usage)) {
    throw new Refusal(
      'INVALID',
      'budget.usd cannot count the steps that this run took with no price. Give "tokens" instead.',
    );
  }
  const [unit] = overcommittedUnits(tree, budget);
  if (unit) {
    throw new Refusal(
      'CONFLICT',
      `Sub-agents that are still going may already use more than that budget.${unit}. Wait for them, or cancel them.`,
    );
  }
}

/** Lets the descendants that ran out of budget go on, with their shares of what is left now. */
export async function shareBudget(parent: LockedRun, by: Person): Promise<void> {
  for (const { childId, allowance } of newAllowances(
    await lockTree(parent, await parent.state()),
  )) {
    const child = await parent.tree.lock(childId);
    await child.append([{ type: 'retried', by, allowance }]);
    await shareBudget(child, by);
  }
}

async function lockTree({ run, tree }: LockedRun, state: RunTree['state']): Promise<RunTree> {
  const children: RunTree[] = [];
  for (const id of awaitedChildIds(state)) {
    const child = await tree.lock(id);
    // A child with an altered record is about to be failed, and uses nothing more.
    const childState = await child.stateUnlessAltered();
    if (childState) children.push(await lockTree(child, childState));
  }
  return { id: run.id, state, children };
}
