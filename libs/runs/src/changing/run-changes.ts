import type { RunState } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { authorize, forbidden, type Action, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { UnverifiedRecord } from '../checkpoints/record-refusals';
import { SEND_TO_CLAIM, type LockedRun } from './locked-run';
import { RunLocks } from './run-locks';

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
      if (error instanceof UnverifiedRecord && error.chain.kind === 'altered') {
        await this.database.query(SEND_TO_CLAIM, [error.runId, organizationId]);
      }
      throw error;
    }
  }
}
