import type { Appended, ChainOwner, Head } from '@holdpoint/core';
import { Batcher, outlastOutage } from '@holdpoint/database';
import { RunNotices, RunQueue, WebhookQueue, type RunNotice } from '@holdpoint/queue';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { LockedRun } from '../changing/locked-run';
import { reportWrite } from '../changing/report-write';
import { RunLocks } from '../changing/run-locks';
import { runWriter, type RunWrite } from '../changing/write-runs';
import { headOf } from '../checkpoints/notary';
import { NOTICE_COLUMNS } from '../events/notice-columns';
import { RunInserts, type NewRun } from '../starting/run-inserts';

type Committed =
  Exclude<Appended, { kind: 'behind' }> | (Extract<Appended, { kind: 'behind' }> & { head: Head });

type Written = RunNotice & { headHash: Buffer };

const writeGroup = runWriter<Written>(
  `${NOTICE_COLUMNS}, r.head_hash AS "headHash"`,
  // Such a run ends under its lock, in the transaction that starts the message behind it.
  'NOT (w.finishes AND r.is_followed)',
);

const FIND_CHECKPOINT = 'SELECT FROM checkpoints WHERE run_id = $1 AND number = $2 AND hash = $3';

/** Gathers the writes of all of a worker's runs into one commit. */
@Injectable()
export class GroupCommit {
  private readonly batcher: Batcher<RunWrite, (Written & { webhookIds: string[] }) | undefined>;

  constructor(
    database: DataSource,
    private readonly locks: RunLocks,
    private readonly inserts: RunInserts,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
    private readonly webhooks: WebhookQueue,
  ) {
    this.batcher = new Batcher((writes: RunWrite[]) => writeGroup(database.manager, writes));
  }

  commit(run: ChainOwner, write: RunWrite): Promise<Committed> {
    return outlastOutage(async () => {
      const written = await this.batcher.add(write);
      if (!written) return this.commitInTree(run, write, []);
      reportWrite(run, write);
      this.notices.changed(written);
      this.webhooks.wake(written.webhookIds);
      if (write.status === 'PENDING' && write.delayMs === 0) this.queue.wake();
      return { kind: 'committed' };
    });
  }

  /** For a write that changes more than its own run: it creates children, or its parent must hear. */
  async commitInTree(run: ChainOwner, write: RunWrite, children: NewRun[]): Promise<Committed> {
    let created: (Written | undefined)[] = [];
    const outcome = await outlastOutage(() =>
      this.locks.with(run, async (locked) => {
        const obstacle = await obstacleTo(write, locked);
        if (obstacle) return obstacle;
        if (children.length > 0) created = await this.inserts.insert(locked.tree.manager, children);
        await locked.write(write);
        return { kind: 'committed' } as const;
      }),
    );
    for (const child of created.filter((row) => row !== undefined)) {
      this.queue.wake();
      this.notices.changed(child);
    }
    return outcome ?? { kind: 'lost' };
  }
}

/** What became of a write, unless it can still be made. */
async function obstacleTo(write: RunWrite, locked: LockedRun): Promise<Committed | undefined> {
  const { runId, number, hash } = write.checkpoint;
  const { run } = locked;
  // An earlier try may have committed, and only its answer been lost.
  const found = await locked.tree.manager.query<unknown[]>(FIND_CHECKPOINT, [runId, number, hash]);
  if (found.length > 0) return { kind: 'committed' };
  if (run.epoch !== write.expected.epoch || run.status !== 'RUNNING') return { kind: 'lost' };
  if (run.headNumber !== number - 1) {
    return { kind: 'behind', head: headOf(run), entries: await locked.entries() };
  }
  return undefined;
}
