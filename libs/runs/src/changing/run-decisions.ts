import { decide, statusAfterSettling, type Submission } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { can, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { RunChanges } from './run-changes';

export function mayDecide(actor: Actor, run: RunEntity): boolean {
  return can(actor, 'agent:run:approve', run);
}

@Injectable()
export class RunDecisions {
  constructor(private readonly changes: RunChanges) {}

  /** Of any number of racing approvers one gets the lock first; the rest find the holds settled. */
  submit(actor: Actor, runId: string, submission: Submission): Promise<RunEntity> {
    return this.changes.make(actor, 'agent:run:approve', runId, async (locked, state) => {
      const { status } = locked.run;
      const entries = decide({ status, state }, submission, actor.user);
      await locked.append(state, entries, (after) => statusAfterSettling(status, after));
    });
  }
}
