import type { RunState } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { authorize, forbidden, type Action, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { UnverifiedRecord, type LockedRun } from './locked-run';
import { RunLocks } from './run-locks';

const SEND_TO_CLAIM = `
  UPDATE runs SET status = 'PENDING', suspension = NULL, due_at = now(), wake_at = now()
  WHERE id = $1 AND organization_id = $2 AND status IN ('AWAITING_APPROVAL', 'SUSPENDED')`;

/** The frame of every change that a person makes: lock, permission, verified history, change. */
@Injectable()
export class RunChanges {
  constructor(
    private readonly database: DataSource,
    private readonly locks: RunLocks,
  ) {}

  /** Returns the run as the change left it. */
  async make(
    actor: Actor,
    action: Action,
    runId: string,
    change: (locked: LockedRun, state: RunState) => Promise<void>,
  ): Promise<RunEntity> {
    const { organizationId } = actor;
    try {
      const run = await this.locks.with({ id: runId, organizationId }, async (locked) => {
        authorize(actor, action, locked.run);
        await change(locked, await locked.state());
        return locked.run;
      });
      if (!run) throw forbidden(action);
      return run;
    } catch (error) {
      // Nobody can ever decide or cancel an altered run, so it goes to a claim, which fails it.
      if (error instanceof UnverifiedRecord && error.chain.kind === 'altered') {
        await this.database.query(SEND_TO_CLAIM, [error.runId, organizationId]);
      }
      throw error;
    }
  }
}
