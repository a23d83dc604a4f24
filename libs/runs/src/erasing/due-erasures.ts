import type { ChainOwner } from '@holdpoint/core';
import { Keyring } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Eraser } from './eraser';

const BATCH = 100;

/** A run under a key that this worker lacks is left to another, and must not fill the batch. */
const IS_READABLE = `encode(substring(head_tag FOR 4), 'hex') = ANY($1)`;

/** Both halves read partial indexes. Each organization has its own batch, so none waits for another. */
const FIND_DUE = `
  (SELECT id, organization_id AS "organizationId" FROM runs
    WHERE is_to_be_erased AND finished_at IS NOT NULL AND ${IS_READABLE} LIMIT ${BATCH})
  UNION ALL
  SELECT old.id, o.id FROM organizations o, LATERAL (
    SELECT id FROM runs
    WHERE organization_id = o.id AND erased_at IS NULL AND parent_id IS NULL
      AND finished_at < now() - o.retention_days * interval '24 hours' AND ${IS_READABLE}
    ORDER BY finished_at LIMIT ${BATCH}
  ) old
  WHERE o.retention_days IS NOT NULL`;

/** What workers erase: runs past their retention period, and copies that outlived an erased run. */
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
    for (const run of await this.database.query<ChainOwner[]>(FIND_DUE, [this.keyring.keyIds])) {
      if (until.aborted) return;
      await this.eraser.erase(run, null).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
}
