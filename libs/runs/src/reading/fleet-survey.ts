import { IS_ALIVE } from '@holdpoint/run-store';
import type { Fleet } from '@holdpoint/telemetry';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DataSource } from 'typeorm';

/** However many scrape a process, it asks the database no more often than this. */
const FRESH_MS = 1000;

/** More workers would not help a run that its organization's limit holds back. */
const DUE_BY_ORGANIZATION = `
  SELECT due.*, CASE WHEN o.max_concurrent_runs IS NULL THEN due.count
    ELSE least(due.count, free_slots(o.id, o.max_concurrent_runs)) END AS allowed
  FROM (
    SELECT organization_id, count(*), min(due_at) AS since FROM runs WHERE due_at <= now()
    GROUP BY organization_id
  ) due
  JOIN organizations o ON o.id = due.organization_id`;

/** Reads no finished run, and takes those that wait from two small indexes. */
const SURVEY = `
  SELECT * FROM
    (
      SELECT coalesce(sum(allowed), 0)::float8 AS backlog,
        coalesce(sum(count - allowed), 0)::float8 AS "overLimit",
        coalesce(extract(epoch FROM now() - min(since) FILTER (WHERE allowed > 0)), 0)::float8
          AS "backlogAgeSeconds"
      FROM (${DUE_BY_ORGANIZATION}) due
    ) backlog,
    (
      SELECT coalesce(sum(open_holds), 0)::float8 AS "openHolds",
        coalesce(sum(calls_in_doubt), 0)::float8 AS "callsInDoubt"
      FROM runs WHERE open_holds IS NOT NULL
    ) holds,
    (
      SELECT count(*)::float8 AS workers, coalesce(sum(capacity), 0)::float8 AS slots,
        coalesce(sum(cardinality(run_ids)), 0)::float8 AS "activeRuns"
      FROM workers WHERE ${IS_ALIVE}
    ) living`;

/** Counts across all organizations, so only `/metrics` shows it. */
@Injectable()
export class FleetSurvey {
  private readonly latest: LRUCache<string, Fleet>;

  constructor(database: DataSource) {
    const fetchMethod = async () => (await database.query<[Fleet]>(SURVEY))[0];
    this.latest = new LRUCache<string, Fleet>({ max: 1, ttl: FRESH_MS, fetchMethod });
  }

  take(): Promise<Fleet> {
    return this.latest.forceFetch('fleet');
  }
}
