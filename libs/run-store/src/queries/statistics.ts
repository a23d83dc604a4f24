import type { Brackets, EntityManager } from 'typeorm';
import { selectRuns } from './find-runs';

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

/** Sums up the newest `limit` runs by the day on which they began. */
export function summarizeDays<Figures>(
  manager: EntityManager,
  reach: Brackets,
  dayStarts: Date[],
  limit: number,
): Promise<{ day: number; figures: Partial<Figures> }[]> {
  const [runs, parameters] = selectRuns(manager, reach)
    .select('created_at, finished_at, status, error_code, input_tokens, cost_usd, hold_waits_ms')
    .andWhere('run.parentId IS NULL AND run.createdAt >= :since', { since: dayStarts[0] })
    .orderBy('run.createdAt', 'DESC')
    .limit(limit)
    .getQueryAndParameters() as [string, unknown[]];
  return manager.query(summarize(runs, `$${parameters.length + 1}`), [...parameters, dayStarts]);
}
