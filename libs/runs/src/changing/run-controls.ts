import { isFinished, Refusal } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { lockConversation } from '../starting/lock-conversation';
import { RunChanges } from './run-changes';

@Injectable()
export class RunControls {
  constructor(private readonly changes: RunChanges) {}

  /** Raises the epoch, so a worker that holds the run can write nothing more but a late result. */
  cancel(actor: Actor, runId: string): Promise<RunEntity> {
    return this.changes.make(actor, 'agent:run:cancel', runId, async (locked, state) => {
      if (isFinished(locked.run.status)) {
        throw new Refusal('CONFLICT', `The run is ${locked.run.status}: it has already finished.`);
      }
      await locked.append(state, [{ type: 'cancelled', by: actor.user }], () => 'CANCELLED');
    });
  }

  retry(actor: Actor, runId: string): Promise<RunEntity> {
    return this.changes.make(actor, 'agent:run:retry', runId, async (locked, state) => {
      const { status, conversationId, turn } = locked.run;
      if (status !== 'FAILED' && status !== 'SUSPENDED') {
        throw new Refusal(
          'CONFLICT',
          `The run is ${status}: only a failed or suspended run is retried.`,
        );
      }
      const conversation = await lockConversation(locked.manager, actor, conversationId);
      if (conversation?.latest?.turn !== turn) {
        throw new Refusal(
          'CONFLICT',
          'The conversation has gone on: only its latest run is retried.',
        );
      }
      await locked.append(state, [{ type: 'retried', by: actor.user }], () => 'PENDING');
    });
  }
}
