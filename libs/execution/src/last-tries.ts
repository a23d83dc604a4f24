import { LIMITS } from '@holdpoint/core';
import { retryWhileDatabaseIsDown } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Claim } from './claims';

/** After this many lost workers, a run has one try left. */
export const CRASHES_BEFORE_LAST_TRY = LIMITS.crashes - 1;

/** A try ends with its claim, or when a finished step or call clears the count. */
export const isOnLastTry = (run: string) =>
  `${run}.last_try_epoch = ${run}.epoch AND ${run}.crash_count = ${CRASHES_BEFORE_LAST_TRY}`;

const BEGIN = `
  WITH begun AS (
    UPDATE runs r SET last_try_epoch = epoch
    WHERE id = $1 AND epoch = $2 AND NOT EXISTS (
      SELECT FROM runs other
      WHERE other.worker_id = r.worker_id AND other.id <> r.id AND ${isOnLastTry('other')}
    )
    RETURNING id
  )
  SELECT FROM begun`;

/**
 * A run that kills its worker takes its slow neighbours with it, every time. So a worker gives last
 * tries one at a time, and only the run that was having one is blamed for the last loss.
 */
@Injectable()
export class LastTries {
  private isBeginning = false;

  constructor(private readonly database: DataSource) {}

  /** False if the run has only its last try left, and must wait for another's to end. */
  async admit({ id, epoch, crashCount }: Claim): Promise<boolean> {
    if (crashCount < CRASHES_BEFORE_LAST_TRY) return true;
    // Two statements at once would not see each other.
    if (this.isBeginning) return false;
    this.isBeginning = true;
    try {
      const begun = await retryWhileDatabaseIsDown(() =>
        this.database.query<unknown[]>(BEGIN, [id, epoch]),
      );
      return begun.length > 0;
    } finally {
      this.isBeginning = false;
    }
  }
}
