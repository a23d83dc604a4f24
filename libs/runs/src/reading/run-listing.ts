import { type Page, type PageRequest, readPage, RunEntity } from '@holdpoint/database';
import { narrow, type RunFilter } from '@holdpoint/run-store';
import { type Actor, runsWithinReach } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Reads runs for a member. A run beyond their reach is absent, exactly as an unknown one. */
@Injectable()
export class RunListing {
  constructor(private readonly database: DataSource) {}

  find(actor: Actor, ids: readonly string[]): Promise<RunEntity[]> {
    return this.database
      .createQueryBuilder(RunEntity, 'run')
      .where(runsWithinReach(actor, 'agent:run:get'))
      .andWhere('run.id = ANY(:ids)', { ids })
      .getMany();
  }

  /** Oldest first. */
  childrenOf(actor: Actor, parentIds: readonly string[]): Promise<RunEntity[]> {
    return this.database
      .createQueryBuilder(RunEntity, 'run')
      .where(runsWithinReach(actor, 'agent:run:get'))
      .andWhere('run.parentId = ANY(:parentIds)', { parentIds })
      .orderBy('run.createdAt')
      .addOrderBy('run.id')
      .getMany();
  }

  async page(actor: Actor, filter: RunFilter, request: PageRequest): Promise<Page<RunEntity>> {
    const runs = this.database
      .createQueryBuilder(RunEntity, 'run')
      .where(runsWithinReach(actor, 'agent:run:list'))
      .andWhere('run.parentId IS NULL');
    narrow(runs, actor, filter);
    return readPage(runs, request);
  }
}
