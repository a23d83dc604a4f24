import { type ChainOwner, expireHolds } from '@holdpoint/core';
import { RunStore } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** In random order, so that runs which keep failing cannot fill every batch. */
const FIND_OVERDUE = `
  SELECT id, organization_id AS "organizationId" FROM runs
  WHERE expires_at <= now() ORDER BY random() LIMIT 200`;

/** Ends the holds that nobody decided in time. A vote takes the same lock, so only one of them wins. */
@Injectable()
export class OverdueHolds {
  constructor(
    private readonly database: DataSource,
    private readonly locks: RunStore,
  ) {}

  /** A run that cannot be read here, such as one of a newer format, holds up none behind it. */
  async expire(): Promise<void> {
    const failures: unknown[] = [];
    for (const run of await this.database.query<ChainOwner[]>(FIND_OVERDUE)) {
      await this.expireIn(run).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  private async expireIn(run: ChainOwner): Promise<void> {
    await this.locks.with(run, async (locked) => {
      if (locked.run.status !== 'AWAITING_APPROVAL') return;
      await locked.appendUnlessAltered((state) => expireHolds(state, locked.tree.now));
    });
  }
}
