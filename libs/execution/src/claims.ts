import { presentable, type Rule } from '@holdpoint/core';
import { Batcher, prepared, retryWhileDatabaseIsDown } from '@holdpoint/database';
import { type RunNotice, RunNotices, RunQueue, WebhookQueue } from '@holdpoint/queue';
import {
  ANNOUNCE_ALTERED,
  type Checkpoint,
  CHECKPOINT_SELECT,
  type ClaimedPolicy,
  groupByRun,
  NOTICE_COLUMNS,
  PICK_RUNS,
  POLICY_COLUMNS,
  type RunHead,
  RunStore,
} from '@holdpoint/run-store';
import { metrics } from '@holdpoint/telemetry';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Shares } from './shares';
import { WorkerIdentity } from './worker-identity';

/** A worker's right to one run. It ends when the run's epoch rises. */
export interface Claim extends RunHead, RunNotice, ClaimedPolicy {
  epoch: number;
  crashCount: number;
  traceparent: string | null;
  /** Whether its organization has a limit on concurrent runs. */
  isLimited: boolean;
  /** Milliseconds since 1970, on the database's clock. */
  now: () => number;
  /** No later than the claim read the policy, on this process's monotonic clock. */
  readAt: number;
  organizationRules: Rule[] | null;
  /** As the claim found them, and not yet verified. */
  checkpoints: Checkpoint[];
}

type ClaimedRow = Omit<Claim, 'checkpoints' | 'now' | 'readAt'> & { claimedAt: Date } & Checkpoint;

/** One row for each checkpoint of each run that was claimed. */
const CLAIM = prepared<ClaimedRow>(`
  WITH RECURSIVE ${PICK_RUNS},
  claimed AS (
    UPDATE runs r SET
      status = 'RUNNING', epoch = epoch + 1, worker_id = $5, due_at = NULL,
      started_at = coalesce(started_at, now()), updated_at = now()
    WHERE r.id = ANY(ARRAY(SELECT id FROM picked))
    RETURNING ${NOTICE_COLUMNS}, epoch, crash_count AS "crashCount", traceparent,
      head_number AS "headNumber", head_hash AS "headHash", head_tag AS "headTag", ${POLICY_COLUMNS},
      organization_id IN (SELECT id FROM waiting WHERE max_runs IS NOT NULL) AS "isLimited"
  )
  SELECT claimed.*, ${CHECKPOINT_SELECT}, claimed.id AS "runId", now() AS "claimedAt",
    (SELECT rules FROM organizations WHERE id = claimed."organizationId" AND c.number = 1)
      AS "organizationRules"
  FROM claimed LEFT JOIN checkpoints c ON c.run_id = claimed.id`);

const HAND_BACK = `
  UPDATE runs SET
    status = 'PENDING', worker_id = NULL, updated_at = now(),
    due_at = now() + $3::interval
  WHERE id = $1 AND epoch = $2 AND status = 'RUNNING'`;

const FAIL_ALTERED = `
  UPDATE runs SET
    status = 'FAILED', worker_id = NULL, updated_at = now(), finished_at = now(),
    error_code = $2, error_message = $3
  WHERE id = $1`;

@Injectable()
export class Claims {
  private readonly shares = new Shares();
  private readonly batcher = new Batcher<void, ClaimedRow[] | undefined>(({ length }) =>
    this.claimSome(length),
  );

  constructor(
    private readonly database: DataSource,
    private readonly locks: RunStore,
    private readonly worker: WorkerIdentity,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
    private readonly webhooks: WebhookQueue,
  ) {}

  /** Claims the run whose turn it is, if there is one. Call `end` when its activation is over. */
  async claim(): Promise<Claim | undefined> {
    const readAt = performance.now();
    const rows = await retryWhileDatabaseIsDown(() => this.batcher.add());
    const run = rows?.[0];
    if (!run) return undefined;
    this.notices.changed(run);
    const offset = run.claimedAt.getTime() - performance.now();
    return { ...run, readAt, checkpoints: rows, now: () => Math.round(offset + performance.now()) };
  }

  end(claim: Claim): void {
    this.shares.remove(claim.organizationId);
    // The jobs of runs that the limit held back are spent.
    if (claim.isLimited) this.queue.wake();
  }

  /** Leaves the run, untouched, for a worker that has what this one lacks. */
  async handBack(claim: Claim, delayMs: number): Promise<void> {
    const { id, epoch } = claim;
    await retryWhileDatabaseIsDown(() =>
      this.database.query(HAND_BACK, [id, epoch, `${delayMs} ms`]),
    );
    this.notices.changed(claim);
  }

  /** Adds no checkpoint, because a worker never signs over altered history. */
  async failAltered(claim: Claim, problem: string): Promise<void> {
    const { code, message } = presentable({
      code: 'record_altered',
      message: `The record was altered in the database, so the run was stopped: ${problem}.`,
    });
    let webhooks: { id: string }[] = [];
    const hasFailed = await retryWhileDatabaseIsDown(() =>
      this.locks.with(claim, async (locked) => {
        const { run, tree } = locked;
        if (run.epoch !== claim.epoch || run.status !== 'RUNNING') return false;
        await locked.cancelDescendants();
        await tree.manager.query(FAIL_ALTERED, [run.id, code, message]);
        webhooks = await tree.manager.query(ANNOUNCE_ALTERED, [run.id]);
        const { parentId, parentCallId: callId, inputTokens, outputTokens, costUsd } = run;
        if (parentId === null || callId === null) return true;
        const outcome = { kind: 'failed', error: { code, message } } as const;
        const usage = { inputTokens, outputTokens, costUsd: costUsd ?? undefined };
        const parent = await tree.lock(parentId);
        await parent.appendUnlessAltered(() => [
          { type: 'child_reported', callId, usage, holds: [], outcome },
        ]);
        return true;
      }),
    );
    this.webhooks.wake(webhooks.map(({ id }) => id));
    if (!hasFailed) return;
    metrics.alteredRecords.inc();
    metrics.finishedRuns.inc({ outcome: 'failed' });
  }

  private async claimSome(count: number): Promise<ClaimedRow[][]> {
    const values = [count, ...this.shares.parameters(), this.worker.id];
    const runs = [...groupByRun(await CLAIM(this.database.manager, values)).values()];
    this.shares.add(runs.flatMap(([run]) => run?.organizationId ?? []));
    return runs;
  }
}
