import { WorkerEntity } from '@holdpoint/database';
import { type Backlog, LIVING_WORKERS, measureBacklog, readFleetStats } from '@holdpoint/run-store';
import type { Fleet } from '@holdpoint/telemetry';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { LRUCache } from 'lru-cache';
import { DataSource, Repository } from 'typeorm';

/** However many scrape a process, it asks the database no more often than this. */
const SURVEY_FRESH_MS = 1000;

const FIND_FULL = `SELECT FROM organizations WHERE id = $1 AND max_concurrent_runs IS NOT NULL
  AND free_slots(id, max_concurrent_runs) = 0`;

@Injectable()
export class ActiveWorkers {
  private readonly surveys = new LRUCache<string, Fleet>({
    max: 1,
    ttl: SURVEY_FRESH_MS,
    fetchMethod: () => readFleetStats(this.database.manager),
  });

  constructor(
    private readonly database: DataSource,
    @InjectRepository(WorkerEntity) private readonly workers: Repository<WorkerEntity>,
  ) {}

  hasAny(): Promise<boolean> {
    return this.workers.existsBy(LIVING_WORKERS);
  }

  /** Whether they hold as many of the organization's runs as its limit allows. */
  async areAtLimitOf(organizationId: string): Promise<boolean> {
    return (await this.database.query<unknown[]>(FIND_FULL, [organizationId])).length > 0;
  }

  /** Workers serve every organization, so this and the backlog are for operators. */
  async list(actor: Actor) {
    authorize(actor, 'queue:manage');
    const workers = await this.workers.find({ where: LIVING_WORKERS, order: { id: 'ASC' } });
    return workers.map(({ id, lastBeatAt, inContactSince, capacity, runIds, lackingVersions }) => ({
      id,
      lastBeatAt,
      inContactSince,
      capacity,
      activeRuns: runIds.length,
      lackingAgentVersions: lackingVersions.length,
    }));
  }

  async getBacklog(actor: Actor): Promise<Backlog> {
    authorize(actor, 'queue:manage');
    return measureBacklog(this.database.manager);
  }

  /** Counts across all organizations, so only `/metrics` shows it. */
  getFleetStats(): Promise<Fleet> {
    return this.surveys.forceFetch('fleet');
  }
}

export function countActiveWorkers(database: DataSource): Promise<number> {
  return database.manager.countBy(WorkerEntity, LIVING_WORKERS);
}
