import type { Appended, ChainOwner, Head } from '@holdpoint/core';
import { Batcher } from '@holdpoint/database';
import { RunQueue, type Wake } from '@holdpoint/queue';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { LockedRun } from '../changing/locked-run';
import { RunLocks } from '../changing/run-locks';
import { runWriter, type RunWrite } from '../changing/write-runs';
import { headOf } from '../checkpoints/notary';
import { persist } from './persist';

type Committed =
  Exclude<Appended, { kind: 'behind' }> | (Extract<Appended, { kind: 'behind' }> & { head: Head });

const writeGroup = runWriter<Wake & { headHash: Buffer }>(
  'r.id, r.wake_count AS "wakeCount", r.head_hash AS "headHash"',
);

const FIND_CHECKPOINT = 'SELECT FROM checkpoints WHERE run_id = $1 AND number = $2 AND hash = $3';

/** Gathers the writes of all of a worker's runs into one commit. */
@Injectable()
export class GroupCommit {
  private readonly batcher: Batcher<RunWrite, Wake | undefined>;

  constructor(
    database: DataSource,
    private readonly locks: RunLocks,
    private readonly queue: RunQueue,
  ) {
    this.batcher = new Batcher<RunWrite, Wake | undefined>((writes) =>
      writeGroup(database.manager, writes),
    );
  }

  commit(run: ChainOwner, write: RunWrite): Promise<Committed> {
    return persist(async () => {
      const written = await this.batcher.add(write);
      if (!written) {
        return (
          (await this.locks.with(run, (locked) => commitAlone(locked, write))) ?? { kind: 'lost' }
        );
      }
      if (write.status === 'PENDING' && write.delayMs === 0) this.queue.wake(written);
      return { kind: 'committed' };
    });
  }
}

/** Finds out why the group passed a write over, and makes it if it was only the lock. */
async function commitAlone(locked: LockedRun, write: RunWrite): Promise<Committed> {
  const { runId, number, hash } = write.checkpoint;
  const { run } = locked;
  // An earlier try may have committed, and only its answer been lost.
  const found = await locked.manager.query<unknown[]>(FIND_CHECKPOINT, [runId, number, hash]);
  if (found.length > 0) return { kind: 'committed' };
  if (run.epoch !== write.expected.epoch || run.status !== 'RUNNING') return { kind: 'lost' };
  if (run.headNumber !== number - 1) {
    return { kind: 'behind', head: headOf(run), entries: (await locked.journal()).entries };
  }
  await locked.write(write);
  return { kind: 'committed' };
}
