import { retryWhileDatabaseIsDown } from '@holdpoint/database';
import { type RunNotice, RunNotices } from '@holdpoint/queue';
import { NOTICE_COLUMNS, spendThisMonth } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const RESUMED_AT_ONCE = 1000;

/** In one order, so that the sweeps of two workers cannot deadlock. */
const ADD_UP = `
  WITH taken AS (
    DELETE FROM new_spend WHERE ctid = ANY (ARRAY(SELECT ctid FROM new_spend FOR UPDATE SKIP LOCKED))
    RETURNING *
  )
  INSERT INTO monthly_spend AS total (organization_id, month, cost_usd, is_partial)
  SELECT organization_id, month, sum(cost_usd), bool_or(is_partial) FROM taken GROUP BY 1, 2 ORDER BY 1, 2
  ON CONFLICT (organization_id, month) DO UPDATE SET
    cost_usd = total.cost_usd + excluded.cost_usd, is_partial = total.is_partial OR excluded.is_partial`;

const LIMITED = `
  SELECT o.id, o.max_monthly_cost_usd <= ${spendThisMonth('o.id')} AS "isReached"
  FROM organizations o WHERE o.max_monthly_cost_usd IS NOT NULL`;

const CONFIRM = `${LIMITED} AND o.id = $1`;

interface Limited {
  id: string;
  isReached: boolean;
}

const IS_STOPPED = `suspension = 'MONTHLY_LIMIT'`;

/**
 * Steps from one organization to the next, so runs that stay suspended are never read. It adds no
 * checkpoint: the worker that claims a run records that it resumed.
 */
const RESUME = `
  WITH RECURSIVE stopped (id) AS (
    (SELECT organization_id FROM runs WHERE ${IS_STOPPED} ORDER BY 1 LIMIT 1)
    UNION ALL
    SELECT (SELECT organization_id FROM runs
      WHERE ${IS_STOPPED} AND organization_id > stopped.id ORDER BY 1 LIMIT 1)
    FROM stopped WHERE id IS NOT NULL
  ),
  oldest AS MATERIALIZED (
    SELECT run.id FROM stopped, LATERAL (
      SELECT id FROM runs WHERE ${IS_STOPPED} AND organization_id = stopped.id
      ORDER BY created_at LIMIT ${RESUMED_AT_ONCE} FOR NO KEY UPDATE SKIP LOCKED
    ) run
    WHERE stopped.id <> ALL ($1)
  ),
  resumed AS (
    UPDATE runs r SET
      status = 'PENDING', suspension = NULL, due_at = now(), updated_at = now()
    WHERE r.id = ANY (ARRAY(TABLE oldest))
    RETURNING ${NOTICE_COLUMNS}
  )
  SELECT * FROM resumed`;

/** Which organizations have a monthly limit, and which have spent it, as this worker last saw it. */
@Injectable()
export class MonthlyLimits {
  private limited = new Map<string, Limited>();

  constructor(
    private readonly database: DataSource,
    private readonly notices: RunNotices,
  ) {}

  async isSet(organizationId: string): Promise<boolean> {
    return this.limited.has(organizationId) && (await this.confirm(organizationId)) !== undefined;
  }

  async isReached(organizationId: string): Promise<boolean> {
    if (!this.limited.get(organizationId)?.isReached) return false;
    return (await this.confirm(organizationId))?.isReached ?? false;
  }

  /** Also lets runs go on whose limit was raised, or whose month has turned. */
  async review(): Promise<void> {
    await this.database.query(ADD_UP);
    const rows = await this.database.query<Limited[]>(LIMITED);
    this.limited = new Map(rows.map((row) => [row.id, row]));
    const ids = rows.filter(({ isReached }) => isReached).map(({ id }) => id);
    for (const run of await this.database.query<RunNotice[]>(RESUME, [ids]))
      this.notices.changed(run);
  }

  /** The database is asked only before a yes, since the limit may just have been raised or removed. */
  private async confirm(organizationId: string): Promise<Limited | undefined> {
    const rows = await retryWhileDatabaseIsDown(() =>
      this.database.query<Limited[]>(CONFIRM, [organizationId]),
    );
    return rows[0];
  }
}
