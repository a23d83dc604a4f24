import type { ChainOwner } from '@holdpoint/core';
import {
  LOCK_HOLDER_TIMEOUT,
  prepared,
  type Prepared,
  RunEntity,
  selectList,
} from '@holdpoint/database';
import { RunNotices, RunQueue, WebhookQueue } from '@holdpoint/queue';
import { traceHold } from '@holdpoint/telemetry';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { CheckpointChain } from './checkpoints/checkpoint-chain';
import { LockedRun, type TreeTransaction } from './locked-run';
import { reportWrite } from './run-publisher';
import { startNextWaiting } from './statements/turns';
import { type RunWrite, runWriter } from './statements/write-runs';

const lockStatement = (columns: string, id: string) =>
  prepared<LockedRow>(`
  WITH locked AS MATERIALIZED (
    SELECT ${columns} FROM runs r
    WHERE r.id = ${id} AND r.organization_id = $2 AND ${LOCK_HOLDER_TIMEOUT} IS NOT NULL
    FOR NO KEY UPDATE
  )
  SELECT *, clock_timestamp() AS "lockedAt" FROM locked`);

type LockedRow = RunEntity & { lockedAt: Date };

interface Woken {
  hasNextTurn: boolean;
  webhookIds: string[];
  writes: [ChainOwner, RunWrite][];
}

@Injectable()
export class RunStore {
  private readonly lockRoot: Prepared<LockedRow>;
  private readonly lockOne: Prepared<LockedRow>;
  private readonly writer: ReturnType<typeof runWriter<RunEntity>>;

  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
    private readonly webhooks: WebhookQueue,
  ) {
    const columns = selectList(database, RunEntity, 'r');
    this.writer = runWriter<RunEntity>(columns);
    this.lockRoot = lockStatement(
      columns,
      '(SELECT coalesce(root_id, id) FROM runs WHERE id = $1)',
    );
    this.lockOne = lockStatement(columns, '$1');
  }

  /**
   * Runs `work` in a transaction that holds the run, and afterwards wakes a worker for each run that
   * is pending. The root of the run's tree is locked first, so transactions in one tree cannot
   * deadlock. Undefined when the organization has no such run.
   */
  async with<T>(
    { id, organizationId }: ChainOwner,
    work: (locked: LockedRun) => Promise<T>,
  ): Promise<T | undefined> {
    const woken: Woken = { hasNextTurn: false, webhookIds: [], writes: [] };
    const locked = new Map<string, LockedRun>();
    const result = await this.database.transaction(async (manager) => {
      const [root] = await this.lockRoot(manager, [id, organizationId]);
      if (!root) return undefined;
      const outcome = await work(await this.treeOf(root, manager, locked, woken).lock(id));
      if (root.isFollowed) woken.hasNextTurn = await startNextWaiting(manager, root.id);
      return outcome;
    });
    if (woken.hasNextTurn) this.queue.wake();
    this.webhooks.wake(woken.webhookIds);
    for (const [run, write] of woken.writes) reportWrite(run, write);
    for (const { run, settledHolds } of locked.values()) {
      for (const hold of settledHolds) traceHold(run, hold);
      // Also one that was due before, since a claim may have passed over it while it was locked.
      if (run.dueAt) this.queue.wake();
      this.notices.changed(run);
      if (run.status === 'CANCELLED') this.notices.cancelled(run);
    }
    return result;
  }

  private treeOf(
    root: LockedRow,
    manager: EntityManager,
    locked: Map<string, LockedRun>,
    woken: Woken,
  ): TreeTransaction {
    const tree: TreeTransaction = {
      manager,
      chain: this.chain,
      now: root.lockedAt.getTime(),
      lock: async (id) => {
        const known = locked.get(id);
        if (known) return known;
        const [run] =
          id === root.id ? [root] : await this.lockOne(manager, [id, root.organizationId]);
        if (!run) throw new Error(`The run ${id} is missing from its tree`);
        const added = new LockedRun(run, tree);
        locked.set(id, added);
        return added;
      },
      write: async (write) => {
        const [run] = await this.writer(manager, [write]);
        if (!run) throw new Error('A locked run changed');
        woken.writes.push([run, write]);
        woken.webhookIds.push(...run.webhookIds);
        return run;
      },
    };
    return tree;
  }
}
