import { AgentCatalogue } from '@holdpoint/agents';
import type { RunEntity } from '@holdpoint/database';
import { countTurnsOnOtherBackends } from '@holdpoint/run-store';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** The earlier turns that `history: own` keeps from a run's model, so that clients can say so. */
@Injectable()
export class LeftOutTurns {
  constructor(
    private readonly database: DataSource,
    private readonly catalogue: AgentCatalogue,
  ) {}

  async count(actor: Actor, runs: RunEntity[]): Promise<number[]> {
    for (const run of runs) authorize(actor, 'agent:run:get', run);
    const ids = runs.map(({ id }) => id);
    const rows = await countTurnsOnOtherBackends(this.database.manager, actor.organizationId, ids);
    return Promise.all(
      runs.map(async ({ id, agentVersion }) => {
        const row = rows.find((each) => each.id === id);
        const agent = row && (await this.catalogue.version(agentVersion));
        return row && agent?.definition.history === 'own' ? row.count : 0;
      }),
    );
  }
}
