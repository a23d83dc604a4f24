import type { ChainOwner, Erased } from '@holdpoint/core';
import { Keyring } from '@holdpoint/keys';
import { Eraser, Erasure, HAS_LIVE_SUB_AGENT } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const BATCH = 100;

/** A run under a key that this worker lacks is left to another, and must not fill the batch. */
const IS_READABLE = `encode(substring(head_tag FOR 4), 'hex') = ANY($1)`;

const CAN_BE_ERASED = `${IS_READABLE} AND NOT ${HAS_LIVE_SUB_AGENT}`;

/** Both halves read partial indexes. Each organization has its own batch, so none waits for another. */
const FIND_DUE = `
  (SELECT id, organization_id AS "organizationId", 'deferred' AS cause FROM runs
    WHERE is_to_be_erased AND finished_at IS NOT NULL AND ${CAN_BE_ERASED} LIMIT ${BATCH})
  UNION ALL
  SELECT old.id, o.id, 'retention' FROM organizations o, LATERAL (
    SELECT id FROM runs
    WHERE organization_id = o.id AND erased_at IS NULL AND parent_id IS NULL
      AND finished_at < now() - o.retention_days * interval '24 hours' AND ${CAN_BE_ERASED}
    ORDER BY finished_at LIMIT ${BATCH}
  ) old
  WHERE o.retention_days IS NOT NULL`;

type DueRun = ChainOwner & Pick<Erased, 'cause'>;

/** What workers erase: runs past their retention period, and those that an erasure put off. */
@Injectable()
export class DueErasures {
  constructor(
    private readonly database: DataSource,
    private readonly keyring: Keyring,
    private readonly eraser: Eraser,
  ) {}

  /** Workers that pick the same run meet at its lock, and all but the first find it erased. */
  async eraseSome(until: AbortSignal): Promise<void> {
    const failures: unknown[] = [];
    for (const { cause, ...run } of await this.database.query<DueRun[]>(FIND_DUE, [
      this.keyring.keyIds,
    ])) {
      if (until.aborted) return;
      await this.eraser
        .erase(run, new Erasure({ by: null, cause }))
        .catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
}
