import { decide, type Decided, type Submission } from '@holdpoint/core';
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
      const entries = decide({ status: locked.run.status, state }, submission, actor.user);
      const ownerOf = ({ holdId }: Decided) => state.holds.get(holdId)?.child?.runId ?? runId;
      // A descendant's hold is decided in that run, which reports back up the tree.
      for (const owner of new Set(entries.map(ownerOf))) {
        const own = entries.filter((entry) => ownerOf(entry) === owner);
        await (await locked.tree.lock(owner)).append(own);
      }
    });
  }
}
