import { Refusal } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { type Actor, runsWithinReach } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { calendarDays } from './calendar-days';

const MAX_DAYS = 90;
const MAX_RUNS = 200_000;

const NOTHING = {
  runs: 0,
  completed: 0,
  failed: 0,
  cancelled: 0,
  unfinished: 0,
  unpriced: 0,
  costUsd: 0,
  decisions: 0,
  medianWaitMs: null as number | null,
  p95WaitMs: null as number | null,
  failures: [] as { code: string; count: number }[],
};

type Figures = typeof NOTHING;

interface Statistics {
  total: Figures;
  days: (Figures & { date: string })[];
  isPartial: boolean;
}

/** A row for each day that has runs, numbered from 1, and one numbered 0 for all of them. */
const summarize = (runs: string, dayStarts: string) => `
  WITH counted AS MATERIALIZED (
    SELECT *, width_bucket(created_at, ${dayStarts}::timestamptz[]) AS day FROM (${runs}) r
  ),
  outcomes AS (
    SELECT coalesce(day, 0) AS day, count(*) AS runs,
      count(*) FILTER (WHERE status = 'COMPLETED') AS completed,
      count(*) FILTER (WHERE status = 'FAILED') AS failed,
      count(*) FILTER (WHERE status = 'CANCELLED') AS cancelled,
      count(*) FILTER (WHERE finished_at IS NULL) AS unfinished,
      count(*) FILTER (WHERE cost_usd IS NULL AND input_tokens > 0) AS unpriced,
      sum(cost_usd) AS "costUsd"
    FROM counted GROUP BY ROLLUP (day)
  ),
  waits AS (
    SELECT coalesce(day, 0) AS day, count(*) AS decisions,
      percentile_cont(0.5) WITHIN GROUP (ORDER BY wait::float8) AS "medianWaitMs",
      percentile_cont(0.95) WITHIN GROUP (ORDER BY wait::float8) AS "p95WaitMs"
    FROM counted, jsonb_array_elements(hold_waits_ms) AS wait GROUP BY ROLLUP (day)
  ),
  codes AS (
    SELECT coalesce(day, 0) AS day, error_code AS code, count(*)
    FROM counted WHERE error_code IS NOT NULL GROUP BY error_code, ROLLUP (day)
  ),
  failures AS (
    SELECT day, jsonb_agg(to_jsonb(codes) - 'day' ORDER BY count DESC, code) AS failures
    FROM codes GROUP BY day
  )
  SELECT day, jsonb_strip_nulls(to_jsonb(joined) - 'day') AS figures
  FROM (SELECT * FROM outcomes LEFT JOIN waits USING (day) LEFT JOIN failures USING (day)) joined`;

@Injectable()
export class RunStatistics {
  constructor(private readonly database: DataSource) {}

  /** A run counts on the day that it began. Its row includes its children's cost and holds. */
  async perDay(actor: Actor, count: number, timeZone: string): Promise<Statistics> {
    if (count < 1 || count > MAX_DAYS) {
      throw new Refusal('INVALID', `days must be from 1 to ${MAX_DAYS}.`);
    }
    const days = calendarDays(count, timeZone, Date.now());
    const starts = days.map(({ startsAt }) => startsAt);
    const [runs, parameters] = this.database
      .createQueryBuilder(RunEntity, 'run')
      .select('created_at, finished_at, status, error_code, input_tokens, cost_usd, hold_waits_ms')
      .where(runsWithinReach(actor, 'agent:run:list'))
      .andWhere('run.parentId IS NULL AND run.createdAt >= :since', { since: starts[0] })
      .orderBy('run.createdAt', 'DESC')
      .limit(MAX_RUNS)
      .getQueryAndParameters() as [string, unknown[]];
    const rows = await this.database.query<{ day: number; figures: Partial<Figures> }[]>(
      summarize(runs, `$${parameters.length + 1}`),
      [...parameters, starts],
    );

    const figuresOf = (day: number) => ({
      ...NOTHING,
      ...rows.find((row) => row.day === day)?.figures,
    });
    const total = figuresOf(0);
    return {
      total,
      days: days.map(({ date }, index) => ({ date, ...figuresOf(index + 1) })),
      isPartial: total.runs === MAX_RUNS,
    };
  }
}
