import { AgentEntity, AgentVersionEntity } from '@holdpoint/database';
import { Keyring } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import { DataSource, IsNull } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { versionOf, type AgentVersion } from './agent-version';

export type AgentRow = Pick<AgentEntity, 'id' | 'name' | 'version'>;

/** A known version is sealed anew, so that it follows a moved folder and a changed secret key. */
const SAVE_OPERATOR_AGENT = `
  WITH stored AS (
    INSERT INTO agent_versions (version, sealed) VALUES ($3, $4)
    ON CONFLICT (version) DO UPDATE SET sealed = excluded.sealed
    RETURNING version
  )
  INSERT INTO agents (id, name, version) SELECT $1, $2, version FROM stored
  ON CONFLICT ON CONSTRAINT agents_name_is_unique DO UPDATE SET version = excluded.version
  RETURNING id, name, version`;

@Injectable()
export class AgentRepository {
  constructor(
    private readonly database: DataSource,
    private readonly keyring: Keyring,
  ) {}

  /** One statement for one agent, so processes that start together cannot deadlock. */
  async saveOperatorAgent({ definition, folder }: AgentVersion): Promise<AgentRow> {
    const version = versionOf(definition);
    const sealed = this.keyring.seal(JSON.stringify({ definition, folder }), purposeOf(version));
    const parameters = [uuid(), definition.name, version, sealed];
    const [row] = await this.database.query<[AgentRow]>(SAVE_OPERATOR_AGENT, parameters);
    return row;
  }

  visibleTo(organizationId: string, match: { id?: string; name?: string }): Promise<AgentRow[]> {
    return this.database.manager.find(AgentEntity, {
      select: { id: true, name: true, version: true },
      where: [
        { ...match, organizationId },
        { ...match, organizationId: IsNull() },
      ],
    });
  }

  async openVersion(version: string): Promise<AgentVersion | undefined> {
    const row = await this.database.manager.findOneBy(AgentVersionEntity, { version });
    const text = row && this.keyring.open(row.sealed, purposeOf(version));
    if (!text) return undefined;
    const stored = JSON.parse(text) as AgentVersion;
    return versionOf(stored.definition) === version ? stored : undefined;
  }
}

function purposeOf(version: string): string {
  return `agent-version:${version}`;
}
