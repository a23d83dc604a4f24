import { expireHolds, type ChainOwner } from '@holdpoint/core';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { RunLocks } from '../changing/run-locks';

const FIND_OVERDUE = `
  SELECT id, organization_id AS "organizationId" FROM runs
  WHERE expires_at <= now() ORDER BY expires_at LIMIT 200`;

/** Ends the holds that nobody decided in time. A vote takes the same lock, so only one of them wins. */
@Injectable()
export class OverdueHolds {
  constructor(
    private readonly database: DataSource,
    private readonly locks: RunLocks,
  ) {}

  async expire(): Promise<void> {
    for (const run of await this.database.query<ChainOwner[]>(FIND_OVERDUE)) {
      await this.locks.with(run, async (locked) => {
        if (locked.run.status !== 'AWAITING_APPROVAL') return;
        await locked.appendUnlessAltered((state) => expireHolds(state, locked.tree.now));
      });
    }
  }
}
