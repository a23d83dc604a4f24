import type { RunState } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { type LockedRun, RunStore, SEND_TO_CLAIM, UnverifiedRecord } from '@holdpoint/run-store';
import { type Action, type Actor, authorize, forbidden } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** The frame of every change that a person makes: lock, permission, verified history, change. */
@Injectable()
export class RunChanges {
  constructor(
    private readonly database: DataSource,
    private readonly locks: RunStore,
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
      if (error instanceof UnverifiedRecord && error.record.kind === 'altered') {
        await this.database.query(SEND_TO_CLAIM, [error.runId, organizationId]);
      }
      throw error;
    }
  }
}
