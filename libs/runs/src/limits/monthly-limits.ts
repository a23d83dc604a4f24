import { outlastOutage } from '@holdpoint/database';
import { RunNotices, type RunNotice } from '@holdpoint/queue';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { NOTICE_COLUMNS } from '../events/notice-columns';
import { spendThisMonth } from './spend-statements';

const RESUMED_AT_ONCE = 1000;

/** In one order, so that the sweeps of two workers cannot deadlock. */
const ADD_UP = `
  WITH taken AS (
    DELETE FROM new_spend WHERE ctid = ANY (ARRAY(SELECT ctid FROM new_spend FOR UPDATE SKIP LOCKED))
    RETURNING *
  )
  INSERT INTO monthly_spend AS total (organization_id, month, cost_usd)
  SELECT organization_id, month, sum(cost_usd) FROM taken GROUP BY 1, 2 ORDER BY 1, 2
  ON CONFLICT (organization_id, month) DO UPDATE SET cost_usd = total.cost_usd + excluded.cost_usd`;

const AT_LIMIT = `
  SELECT o.id FROM organizations o
  WHERE o.max_monthly_cost_usd IS NOT NULL AND o.max_monthly_cost_usd <= ${spendThisMonth('o.id')}`;

const CONFIRM = `${AT_LIMIT} AND o.id = $1`;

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

/** Which organizations have spent their month's dollars, as this worker last saw it. */
@Injectable()
export class MonthlyLimits {
  private reached = new Set<string>();

  constructor(
    private readonly database: DataSource,
    private readonly notices: RunNotices,
  ) {}

  /** Asks the database only before a yes, since the limit may just have been raised. */
  async isReached(organizationId: string): Promise<boolean> {
    if (!this.reached.has(organizationId)) return false;
    const rows = await outlastOutage(() =>
      this.database.query<unknown[]>(CONFIRM, [organizationId]),
    );
    return rows.length > 0;
  }

  /** Also lets runs go on whose limit was raised, or whose month has turned. */
  async review(): Promise<void> {
    await this.database.query(ADD_UP);
    const ids = (await this.database.query<{ id: string }[]>(AT_LIMIT)).map(({ id }) => id);
    this.reached = new Set(ids);
    for (const run of await this.database.query<RunNotice[]>(RESUME, [ids]))
      this.notices.changed(run);
  }
}
