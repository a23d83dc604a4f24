import {
  admitSubmission,
  canDecideNow,
  decide,
  type Entry,
  type Hold,
  type RunState,
  type Submission,
} from '@holdpoint/core';
import { OrganizationEntity, type RunEntity } from '@holdpoint/database';
import type { LockedRun } from '@holdpoint/run-store';
import type { Actor } from '@holdpoint/tenancy';
import { argumentParser } from '@holdpoint/tools';
import { Injectable } from '@nestjs/common';
import { RunChanges } from './run-changes';

@Injectable()
export class RunDecisions {
  constructor(private readonly changes: RunChanges) {}

  /** Of any number of racing approvers one gets the lock first; the rest find the holds settled. */
  submit(actor: Actor, runId: string, submission: Submission): Promise<RunEntity> {
    return this.changes.make(actor, 'agent:run:approve', runId, async (locked, state) => {
      const { tree, run } = locked;
      const admitted = admitSubmission(
        { status: run.status, state },
        submission,
        actor.user,
        tree.now,
      );
      const isEdit = admitted.some(({ decision }) => decision.arguments != null);
      const organizationRules = isEdit ? await rulesOfOrganization(locked) : [];

      // A descendant's hold is decided in that run, which reports back up the tree.
      const entriesByOwner = new Map<LockedRun, Entry[]>();
      for (const { hold, decision } of admitted) {
        const owner = await tree.lock(hold.child?.runId ?? runId);
        const deciding = {
          state: await owner.state(),
          now: tree.now,
          organizationRules,
          argumentParser,
        };
        const entries = decide(deciding, hold, decision, actor.user);
        entriesByOwner.set(owner, [...(entriesByOwner.get(owner) ?? []), ...entries]);
      }
      for (const [owner, entries] of entriesByOwner) await owner.append(entries);
    });
  }
}

/** Whether `submit` would hear the actor on this hold, of a run that they may see. */
export function mayDecide(actor: Actor, hold: Hold, { start }: RunState): boolean {
  return canDecideNow(hold, actor.user, start.user, Date.now());
}

async function rulesOfOrganization({ tree, run }: LockedRun) {
  return (await tree.manager.findOneByOrFail(OrganizationEntity, { id: run.organizationId })).rules;
}
