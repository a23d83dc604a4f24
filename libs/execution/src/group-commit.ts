import type { Appended, ChainOwner, Head, PlanCheck } from '@holdpoint/core';
import { Batcher, retryWhileDatabaseIsDown } from '@holdpoint/database';
import { type RunNotice, RunNotices, RunQueue, WebhookQueue } from '@holdpoint/queue';
import {
  headOf,
  type LockedRun,
  lockRelatives,
  type NewRun,
  NOTICE_COLUMNS,
  reportWrite,
  RunInserts,
  RunStore,
  type RunWrite,
  runWriter,
} from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Histories } from './histories';
import { Policies } from './policies';

type Committed =
  | { kind: 'committed'; policyVersion?: number }
  | { kind: 'lost' }
  | (Extract<Appended, { entries: unknown }> & { head: Head });

type Written = RunNotice & { headHash: Buffer; policyVersion: number };

/** A worker's write, and what it takes to make it under the run's lock. */
export interface WorkerWrite {
  run: ChainOwner;
  write: RunWrite;
  children: NewRun[];
  /** Whether the run's parent, if it has one, must hear of it. */
  isReported: boolean;
  plan?: PlanCheck;
}

const writeGroup = runWriter<Written>(
  `${NOTICE_COLUMNS}, r.head_hash AS "headHash", policy_version(r.organization_id) AS "policyVersion"`,
  // A followed run ends under its lock, in the transaction that starts the message behind it.
  `NOT (w.finishes AND r.is_followed)
    AND (w.policy_version IS NULL
      OR try_lock_policy(r.organization_id, w.policy_version, r.conversation_id))`,
);

const FIND_CHECKPOINT = 'SELECT FROM checkpoints WHERE run_id = $1 AND number = $2 AND hash = $3';

/** Gathers the writes of all of a worker's runs into one commit. */
@Injectable()
export class GroupCommit {
  private readonly batcher: Batcher<RunWrite, (Written & { webhookIds: string[] }) | undefined>;

  constructor(
    database: DataSource,
    private readonly locks: RunStore,
    private readonly inserts: RunInserts,
    private readonly policies: Policies,
    private readonly histories: Histories,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
    private readonly webhooks: WebhookQueue,
  ) {
    this.batcher = new Batcher((writes: RunWrite[]) => writeGroup(database.manager, writes));
  }

  commit(change: WorkerWrite): Promise<Committed> {
    const { run, write } = change;
    return retryWhileDatabaseIsDown(async () => {
      const written = await this.batcher.add(write);
      if (!written) return this.commitInTree(change);
      reportWrite(run, write);
      this.notices.changed(written);
      this.webhooks.wake(written.webhookIds);
      if (write.status === 'PENDING' && write.delayMs === 0) this.queue.wake();
      return { kind: 'committed', policyVersion: written.policyVersion };
    });
  }

  /** For a write that concerns other runs of its tree, or that the group passed over. */
  async commitInTree(change: WorkerWrite): Promise<Committed> {
    const { run, write, children, isReported } = change;
    let created: (RunNotice | undefined)[] = [];
    const outcome = await retryWhileDatabaseIsDown(() =>
      this.locks.with(run, async (locked) => {
        const obstacle = await this.findObstacle(change, locked);
        if (obstacle) return obstacle;
        if (children.length > 0) created = await this.inserts.insert(locked.tree.manager, children);
        await locked.write(write);
        if (write.status === 'FAILED') await locked.cancelDescendants();
        if (isReported) await locked.reportToParent();
        return { kind: 'committed' } as const;
      }),
    );
    for (const child of created.filter((row) => row !== undefined)) {
      this.queue.wake();
      this.notices.changed(child);
    }
    return outcome ?? { kind: 'lost' };
  }

  /** What became of a write, unless it can still be made. */
  private async findObstacle(
    { write, plan }: WorkerWrite,
    locked: LockedRun,
  ): Promise<Committed | undefined> {
    const { runId, number, hash } = write.checkpoint;
    const { run } = locked;
    const { manager } = locked.tree;
    const planAgain = async (kind: 'behind' | 'outdated') =>
      ({ kind, head: headOf(run), entries: await locked.entries() }) as const;

    // An earlier try may have committed, and only its answer been lost.
    const found = await manager.query<unknown[]>(FIND_CHECKPOINT, [runId, number, hash]);
    if (found.length > 0) return { kind: 'committed' };
    if (run.epoch !== write.expected.epoch || run.status !== 'RUNNING') return { kind: 'lost' };
    if (run.headNumber !== number - 1) return planAgain('behind');
    if (write.policyVersion === undefined) return undefined;

    const policyVersion = await this.policies.lockVersion(manager, run.organizationId);
    if (policyVersion !== write.policyVersion) return planAgain('outdated');
    if (!plan) return undefined;
    const relatives = await lockRelatives(manager, this.histories.turns, run, plan.listMarks());
    return plan.learn(relatives) === 'holds' ? undefined : planAgain('behind');
  }
}
