import type { Page, PageRequest, RunEntity } from '@holdpoint/database';
import { findChildRuns, findRunsByIds, findRunPage, type RunFilter } from '@holdpoint/run-store';
import { type Actor, buildRunAccessFilter } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Reads runs for a member. A run beyond their reach is absent, exactly as an unknown one. */
@Injectable()
export class RunListing {
  constructor(private readonly database: DataSource) {}

  find(actor: Actor, ids: readonly string[]): Promise<RunEntity[]> {
    return findRunsByIds(this.database.manager, buildRunAccessFilter(actor, 'agent:run:get'), ids);
  }

  /** Oldest first. */
  listChildren(actor: Actor, parentIds: readonly string[]): Promise<RunEntity[]> {
    return findChildRuns(
      this.database.manager,
      buildRunAccessFilter(actor, 'agent:run:get'),
      parentIds,
    );
  }

  async listPage(actor: Actor, filter: RunFilter, request: PageRequest): Promise<Page<RunEntity>> {
    const reach = buildRunAccessFilter(actor, 'agent:run:list');
    return findRunPage(this.database.manager, { reach, viewer: actor.user, filter }, request);
  }
}
