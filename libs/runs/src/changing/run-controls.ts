import { isFinished, parseBudget, Refusal, type Started } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { PriceCheck } from '../limits/price-check';
import { lockConversation } from '../starting/lock-conversation';
import type { LockedRun } from './locked-run';
import { checkNewBudget, shareBudget } from './retry-budget';
import { RunChanges } from './run-changes';

@Injectable()
export class RunControls {
  constructor(
    private readonly changes: RunChanges,
    private readonly prices: PriceCheck,
  ) {}

  /** Raises the epoch, so a worker that holds the run can write nothing more but a late result. */
  cancel(actor: Actor, runId: string): Promise<RunEntity> {
    return this.changes.make(actor, 'agent:run:cancel', runId, async (locked) => {
      if (isFinished(locked.run.status)) {
        throw new Refusal('CONFLICT', `The run is ${locked.run.status}: it has already finished.`);
      }
      const withdrawn = locked.run.isWaiting || undefined;
      await locked.cancel({ type: 'cancelled', by: actor.user, withdrawn });
    });
  }

  async retry(actor: Actor, runId: string, newBudget?: unknown): Promise<RunEntity> {
    const budget = parseBudget(newBudget);
    if (budget?.usd !== undefined) await this.prices.admitBudget(await this.startOf(actor, runId));
    return this.changes.make(actor, 'agent:run:retry', runId, async (locked) => {
      const { status } = locked.run;
      if (status === 'FAILED') await refuseIfSuperseded(actor, locked);
      else if (status !== 'SUSPENDED') {
        throw new Refusal(
          'CONFLICT',
          `The run is ${status}: only a failed or suspended run is retried.`,
        );
      }
      if (budget) await checkNewBudget(locked, budget);
      await locked.append([{ type: 'retried', by: actor.user, budget }], 'PENDING');
      await shareBudget(locked, actor.user);
    });
  }

  /** In a transaction of its own: looking up prices under the run's lock would take a second connection. */
  private async startOf(actor: Actor, runId: string): Promise<Started> {
    let start!: Started;
    await this.changes.make(actor, 'agent:run:retry', runId, (_locked, state) => {
      start = state.start;
      return Promise.resolve();
    });
    return start;
  }
}

async function refuseIfSuperseded(actor: Actor, { run, tree }: LockedRun): Promise<void> {
  if (run.parentId !== null) {
    throw new Refusal('CONFLICT', "A sub-agent's failure is already its parent's result.");
  }
  // A sender locks the conversation and then the run, so waiting here could deadlock.
  const conversation = await lockConversation(
    tree.manager,
    actor,
    run.conversationId,
    'skip_locked',
  );
  if (!conversation) {
    throw new Refusal('CONFLICT', 'The conversation is being changed just now. Try again.');
  }
  if (conversation.latest?.turn !== run.turn) {
    throw new Refusal('CONFLICT', 'The conversation has gone on: only its latest run is retried.');
  }
}
