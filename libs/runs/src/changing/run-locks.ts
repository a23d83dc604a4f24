import type { ChainOwner } from '@holdpoint/core';
import { RunEntity, selectList } from '@holdpoint/database';
import { RunQueue } from '@holdpoint/queue';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Notary } from '../checkpoints/notary';
import { LockedRun } from './locked-run';
import { runWriter } from './write-runs';

/** A process that freezes while it holds a lock must not hold up a takeover. */
const LOCK_HOLDER_TIMEOUT = `set_config('idle_in_transaction_session_timeout', '5s', true)`;

@Injectable()
export class RunLocks {
  private readonly lockStatement: string;
  private readonly writer: ReturnType<typeof runWriter<RunEntity>>;

  constructor(
    private readonly database: DataSource,
    private readonly notary: Notary,
    private readonly queue: RunQueue,
  ) {
    const columns = selectList(database, RunEntity, 'r');
    this.writer = runWriter<RunEntity>(columns);
    this.lockStatement = `
      SELECT ${columns} FROM runs r
      WHERE r.id = $1 AND r.organization_id = $2 AND ${LOCK_HOLDER_TIMEOUT} IS NOT NULL
      FOR NO KEY UPDATE`;
  }

  /**
   * Runs `work` in a transaction that holds the run, and wakes a worker afterwards if the run became
   * pending. Undefined when the organization has no such run.
   */
  async with<T>(
    { id, organizationId }: ChainOwner,
    work: (locked: LockedRun) => Promise<T>,
  ): Promise<T | undefined> {
    const done = await this.database.transaction(async (manager) => {
      const [before] = await manager.query<RunEntity[]>(this.lockStatement, [id, organizationId]);
      if (!before) return undefined;
      const locked = new LockedRun(before, manager, this.notary, this.writer);
      const result = await work(locked);
      return { result, before, after: locked.run };
    });
    if (done?.after.status === 'PENDING' && done.before.status !== 'PENDING') {
      this.queue.wake(done.after);
    }
    return done?.result;
  }
}
