import { Settings } from '@holdpoint/config';
import {
  childStart,
  Journal,
  origin,
  type Entry,
  type JournalStore,
  type RunState,
  type Started,
} from '@holdpoint/core';
import { outlastOutage } from '@holdpoint/database';
import { metrics, traceparentForRun } from '@holdpoint/telemetry';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { runWrite } from '../changing/write-runs';
import { headOf, Notary } from '../checkpoints/notary';
import type { NewRun } from '../starting/run-inserts';
import type { Claim } from './claims';
import { GroupCommit } from './group-commit';
import { LateResults } from './late-results';

/** A call is sent only with this share of the lease still to run, to leave it time to get out. */
const LEASE_MARGIN = 0.2;

const RENEW = `
  WITH renewed AS (
    UPDATE runs SET updated_at = now() WHERE id = $1 AND epoch = $2 AND status = 'RUNNING'
    RETURNING id
  )
  SELECT FROM renewed`;

/** Connects the core's journal to PostgreSQL, for one claim. */
@Injectable()
export class ClaimedJournals {
  constructor(
    private readonly database: DataSource,
    private readonly settings: Settings,
    private readonly notary: Notary,
    private readonly group: GroupCommit,
    private readonly lateResults: LateResults,
  ) {}

  open(claim: Claim, state: RunState): Journal {
    const expected = { epoch: claim.epoch, status: 'RUNNING' } as const;
    let head = headOf(claim);
    // The sweep spares a run for one lease after any fenced write. Counting from before the write
    // was sent, on a monotonic clock, errs on the safe side.
    let fencedAt = -Infinity;

    const store: JournalStore = {
      append: async (entries, after, rest) => {
        const sentAt = performance.now();
        const checkpoint = this.notary.next(claim, head, entries, rest?.status);
        const change = { checkpoint, expected, status: 'RUNNING' as const, ...rest };
        const write = runWrite(change, entries, after);
        const children = this.childrenIn(entries, claim, after.start);
        const outcome = await (children.length > 0 || (rest && after.start.parent)
          ? this.group.commitInTree(claim, write, children)
          : this.group.commit(claim, write));
        metrics.commitSeconds.observe((performance.now() - sentAt) / 1000);
        if (outcome.kind === 'behind') head = outcome.head;
        if (outcome.kind === 'committed') [head, fencedAt] = [checkpoint, sentAt];
        return outcome;
      },
      appendLate: (results) => this.lateResults.append(claim, results),
      holdsLease: async () => {
        while (performance.now() - fencedAt > this.settings.leaseMs * (1 - LEASE_MARGIN)) {
          const sentAt = performance.now();
          if (!(await this.renew(claim))) return false;
          fencedAt = sentAt;
        }
        return true;
      },
    };
    return new Journal(state, store);
  }

  private childrenIn(entries: Entry[], { id, organizationId }: Claim, parent: Started): NewRun[] {
    return entries
      .filter((entry) => entry.type === 'delegated')
      .map((call) => {
        const child = { id: call.childId, organizationId };
        const start = childStart({ id, start: parent }, call);
        return {
          organizationId,
          start,
          traceparent: traceparentForRun(child.id),
          checkpoint: this.notary.next(child, origin(child), [start]),
        };
      });
  }

  private async renew({ id, epoch }: Claim): Promise<boolean> {
    const rows = await outlastOutage(() => this.database.query<unknown[]>(RENEW, [id, epoch]));
    return rows.length > 0;
  }
}
