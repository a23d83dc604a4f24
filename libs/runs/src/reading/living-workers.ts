import { IS_ALIVE } from '@holdpoint/run-store';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const FIND_ONE = `SELECT FROM workers WHERE ${IS_ALIVE} LIMIT 1`;

const FIND_FULL = `SELECT FROM organizations WHERE id = $1 AND max_concurrent_runs IS NOT NULL
  AND free_slots(id, max_concurrent_runs) = 0`;

const LIST = `
  SELECT id, beat_at AS "lastBeatAt", in_contact_since AS "inContactSince",
    cardinality(run_ids) AS "activeRuns", capacity,
    cardinality(lacking_versions) AS "lackingAgentVersions"
  FROM workers WHERE ${IS_ALIVE} ORDER BY id`;

const MEASURE_BACKLOG = `
  SELECT count(*) FILTER (WHERE due_at <= now())::integer AS due,
    count(*) FILTER (WHERE due_at > now())::integer AS delayed,
    min(due_at) FILTER (WHERE due_at <= now()) AS "oldestDueAt"
  FROM runs WHERE due_at IS NOT NULL`;

interface LivingWorker {
  id: string;
  lastBeatAt: Date;
  inContactSince: Date;
  activeRuns: number;
  capacity: number;
  lackingAgentVersions: number;
}

interface Backlog {
  due: number;
  delayed: number;
  oldestDueAt: Date | null;
}

@Injectable()
export class LivingWorkers {
  constructor(private readonly database: DataSource) {}

  async exist(): Promise<boolean> {
    return (await this.database.query<unknown[]>(FIND_ONE)).length > 0;
  }

  /** Whether they hold as many of the organization's runs as its limit allows. */
  async areAtLimitOf(organizationId: string): Promise<boolean> {
    return (await this.database.query<unknown[]>(FIND_FULL, [organizationId])).length > 0;
  }

  /** Workers serve every organization, so this and the backlog are for operators. */
  list(actor: Actor): Promise<LivingWorker[]> {
    authorize(actor, 'queue:manage');
    return this.database.query<LivingWorker[]>(LIST);
  }

  async backlog(actor: Actor): Promise<Backlog> {
    authorize(actor, 'queue:manage');
    const [backlog] = await this.database.query<[Backlog]>(MEASURE_BACKLOG);
    return backlog;
  }
}

export async function countLivingWorkers(database: DataSource): Promise<number> {
  return (await database.query<unknown[]>(`SELECT FROM workers WHERE ${IS_ALIVE}`)).length;
}
