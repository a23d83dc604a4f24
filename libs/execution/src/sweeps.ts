import { type RunNotice, RunNotices, RunQueue } from '@holdpoint/queue';
import { IS_ALIVE, isInContact, NOTICE_COLUMNS } from '@holdpoint/run-store';
import { metrics } from '@holdpoint/telemetry';
import { Injectable, Logger } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { CRASHES_BEFORE_LAST_TRY, isOnLastTry } from './last-tries';
import { WorkerIdentity } from './worker-identity';

/**
 * `updated_at` is checked again on the locked row, so a write that lands meanwhile keeps its run.
 * A run that lost a worker before waits a growing random time, which parts a run that kills its
 * workers from its neighbours. The last loss counts only against a run that was on its last try.
 */
const FREE_ABANDONED = `
  WITH abandoned AS (
    SELECT r.id,
      CASE WHEN r.crash_count < ${CRASHES_BEFORE_LAST_TRY} OR ${isOnLastTry('r')} THEN 1
        ELSE 0 END AS blame,
      CASE WHEN r.crash_count = 0 OR ${isOnLastTry('r')} THEN 0
        ELSE random() * 2 ^ least(r.crash_count + 1, 4) END * interval '1 second' AS delay
    FROM runs r
    JOIN workers me ON me.id = $1 AND ${isInContact('me')}
    LEFT JOIN workers owner ON owner.id = r.worker_id
    WHERE r.worker_id IS NOT NULL
      AND greatest(r.updated_at, me.in_contact_since)
        < now() - coalesce(owner.lease_ms, me.lease_ms) * interval '1 millisecond'
      AND r.id NOT IN (SELECT unnest(run_ids) FROM workers WHERE ${IS_ALIVE})
    FOR NO KEY UPDATE OF r SKIP LOCKED
  ),
  freed AS (
    UPDATE runs r SET
      status = 'PENDING', worker_id = NULL, epoch = epoch + 1, crash_count = crash_count + blame,
      due_at = now() + delay, updated_at = now()
    FROM abandoned WHERE r.id = abandoned.id
    RETURNING ${NOTICE_COLUMNS}
  ),
  forgotten AS (
    DELETE FROM workers WHERE id IN (
      SELECT id FROM workers WHERE beat_at < now() - interval '1 day' FOR UPDATE SKIP LOCKED
    )
  )
  SELECT * FROM freed`;

/** Repairs what a crash leaves behind. Any number of workers may sweep at once. */
@Injectable()
export class Sweeps {
  private readonly logger = new Logger(Sweeps.name);

  constructor(
    private readonly database: DataSource,
    private readonly worker: WorkerIdentity,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
  ) {}

  /**
   * Frees the runs that no beat has named for a lease, and returns their ids. A lease counts only
   * if this worker reached the database throughout: otherwise the owner may just have been cut off.
   */
  async freeAbandoned(): Promise<string[]> {
    const freed = await this.database.query<RunNotice[]>(FREE_ABANDONED, [this.worker.id]);
    metrics.takeovers.inc(freed.length);
    for (const run of freed) {
      const { id: runId, organizationId } = run;
      this.logger.warn({ runId, organizationId }, 'Freed a run whose worker went away');
      this.queue.wake();
      this.notices.changed(run);
    }
    return freed.map(({ id }) => id);
  }
}
