import { AgentCatalogue } from '@holdpoint/agents';
import type { RunEntity } from '@holdpoint/database';
import { authorize, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const COUNT_ON_OTHER_BACKENDS = `
  SELECT r.id, count(*)::integer AS count
  FROM runs r
  JOIN runs earlier ON earlier.conversation_id = r.conversation_id AND earlier.turn < r.turn
  WHERE r.id = ANY($1) AND r.organization_id = $2 AND earlier.backend IS DISTINCT FROM r.backend
  GROUP BY r.id`;

/** The earlier turns that `history: own` keeps from a run's model, so that clients can say so. */
@Injectable()
export class LeftOutTurns {
  constructor(
    private readonly database: DataSource,
    private readonly catalogue: AgentCatalogue,
  ) {}

  async count(actor: Actor, runs: RunEntity[]): Promise<number[]> {
    for (const run of runs) authorize(actor, 'agent:run:get', run);
    const rows = await this.database.query<{ id: string; count: number }[]>(
      COUNT_ON_OTHER_BACKENDS,
      [runs.map(({ id }) => id), actor.organizationId],
    );
    return Promise.all(
      runs.map(async ({ id, agentVersion }) => {
        const row = rows.find((each) => each.id === id);
        const agent = row && (await this.catalogue.version(agentVersion));
        return row && agent?.definition.history === 'own' ? row.count : 0;
      }),
    );
  }
}
