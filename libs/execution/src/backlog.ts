import { RunQueue } from '@holdpoint/queue';
import { dueRuns, WAITING_ORGANIZATIONS } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Counts no further than $1, and leaves out what an organization's limit holds back. */
const COUNT_CLAIMABLE = `
  WITH RECURSIVE ${WAITING_ORGANIZATIONS}
  SELECT count(*)::integer FROM (
    SELECT FROM waiting o, LATERAL (
      SELECT FROM (${dueRuns()} LIMIT $1) due
      LIMIT CASE WHEN max_runs IS NOT NULL THEN free_slots(o.id, max_runs) END
    ) claimable
    LIMIT $1
  ) counted`;

/** Sends jobs for the due runs that have none. It writes nothing, so any number of workers may. */
@Injectable()
export class Backlog {
  private releasing: Promise<void> | undefined;

  constructor(
    private readonly database: DataSource,
    private readonly queue: RunQueue,
  ) {}

  /** For runs that found the queue full, whose job was lost, or whose delay is over. */
  release(): Promise<void> {
    return (this.releasing ??= this.queue
      .refill((most) => this.countClaimable(most))
      .finally(() => (this.releasing = undefined)));
  }

  private async countClaimable(most: number): Promise<number> {
    const [{ count }] = await this.database.query<[{ count: number }]>(COUNT_CLAIMABLE, [most]);
    return count;
  }
}
