import type { Fleet } from '@holdpoint/telemetry';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DataSource } from 'typeorm';
import { IS_ALIVE } from '../working/workers';
import { MEASURE_BACKLOG } from './living-workers';

/** However many scrape a process, it asks the database no more often than this. */
const FRESH_MS = 2000;

/** Reads no finished run, and takes the holds from an index alone. */
const SURVEY = `
  SELECT backlog.due AS backlog, holds.*, living.*,
    coalesce(extract(epoch FROM now() - backlog."oldestDueAt"), 0)::float8 AS "backlogAgeSeconds"
  FROM (${MEASURE_BACKLOG}) backlog,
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

/** Counts across all organizations, so it is for operators. */
@Injectable()
export class FleetSurvey {
  private readonly latest: LRUCache<string, Fleet>;

  constructor(database: DataSource) {
    const fetchMethod = async () => (await database.query<[Fleet]>(SURVEY))[0];
    this.latest = new LRUCache<string, Fleet>({ max: 1, ttl: FRESH_MS, fetchMethod });
  }

  take(actor: Actor): Promise<Fleet> {
    authorize(actor, 'queue:manage');
    return this.latest.forceFetch('fleet');
  }
}
