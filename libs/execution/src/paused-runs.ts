import { type RunNotice, RunNotices, RunQueue } from '@holdpoint/queue';
import { IS_PAUSED, NOTICE_COLUMNS } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const RESUMED_AT_ONCE = 1000;

/** Adds no checkpoint: the worker that claims a run records that it resumed. */
const RESUME = `
  WITH free AS MATERIALIZED (
    SELECT id FROM runs r WHERE suspension = 'PAUSED' AND NOT ${IS_PAUSED}
    LIMIT ${RESUMED_AT_ONCE} FOR NO KEY UPDATE SKIP LOCKED
  ),
  resumed AS (
    UPDATE runs r SET status = 'PENDING', suspension = NULL, due_at = now(), updated_at = now()
    WHERE r.id = ANY (ARRAY(TABLE free))
    RETURNING ${NOTICE_COLUMNS}
  )
  SELECT * FROM resumed`;

@Injectable()
export class PausedRuns {
  constructor(
    private readonly database: DataSource,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
  ) {}

  /** Lets the runs go on that no pause covers any more. */
  async resume(): Promise<void> {
    const resumed = await this.database.query<RunNotice[]>(RESUME);
    for (const run of resumed) {
      this.queue.wake();
      this.notices.changed(run);
    }
    if (resumed.length === RESUMED_AT_ONCE) await this.resume();
  }
}
