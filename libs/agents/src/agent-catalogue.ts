import { isAgentName } from '@holdpoint/definitions';
import { Refusal, type AgentDefinition } from '@holdpoint/core';
import { LRUCache } from 'lru-cache';
import { validate as isUuid } from 'uuid';
import type { AgentVersion } from './agent-version';
import type { AgentRepository, AgentRow } from './agent.repository';
import { readOperatorAgents } from './operator-agents';

const CACHED_VERSIONS = 200;

export interface CatalogueAgent {
  id: string;
  name: string;
  version: string;
  definition: AgentDefinition;
}

/**
 * The agents that can be started, and every version that a run may still need. A process with
 * agent files offers exactly those, from memory. One without offers what the others have stored.
 */
export class AgentCatalogue {
  private readonly ownByName = new Map<string, CatalogueAgent>();
  private readonly ownByVersion = new Map<string, AgentVersion>();
  private readonly ownFolders = new Map<string, string>();
  private readonly storedVersions = new LRUCache<string, AgentVersion>({
    max: CACHED_VERSIONS,
    // A read that is evicted while in flight must still answer those who wait for it.
    ignoreFetchAbort: true,
    fetchMethod: (version) => this.readVersion(version),
  });

  constructor(
    private readonly repository: AgentRepository,
    private readonly hasFiles: boolean,
  ) {}

  static async open(repository: AgentRepository, paths: string[]): Promise<AgentCatalogue> {
    const catalogue = new AgentCatalogue(repository, paths.length > 0);
    for (const agent of readOperatorAgents(paths)) await catalogue.addOwn(agent);
    return catalogue;
  }

  async find(organizationId: string, name: string): Promise<CatalogueAgent | undefined> {
    if (this.hasFiles) return this.ownByName.get(name);
    return isAgentName(name) ? this.findStored(organizationId, { name }) : undefined;
  }

  async findById(organizationId: string, id: string): Promise<CatalogueAgent | undefined> {
    if (this.hasFiles) return [...this.ownByName.values()].find((agent) => agent.id === id);
    return isUuid(id) ? this.findStored(organizationId, { id }) : undefined;
  }

  /** In order of name. */
  async list(organizationId: string): Promise<CatalogueAgent[]> {
    const agents = this.hasFiles
      ? [...this.ownByName.values()]
      : await this.listStored(organizationId);
    return agents.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Undefined when there is no such version, or this process's keys cannot open it. */
  async version(version: string): Promise<AgentVersion | undefined> {
    return this.ownByVersion.get(version) ?? this.storedVersions.fetch(version);
  }

  private async addOwn(agent: AgentVersion): Promise<void> {
    const row = await this.repository.saveOperatorAgent(agent);
    this.ownByName.set(row.name, { ...row, definition: agent.definition });
    this.ownByVersion.set(row.version, agent);
    this.ownFolders.set(row.name, agent.folder);
  }

  private async findStored(organizationId: string, match: { id: string } | { name: string }) {
    const [row] = await this.repository.visibleTo(organizationId, match);
    if (!row) return undefined;
    const agent = await this.withDefinition(row);
    if (agent) return agent;
    throw new Refusal(
      'UNAVAILABLE',
      `Agent "${row.name}" cannot be opened with this server's HOLDPOINT_SECRET_KEY. Give every process the same key.`,
    );
  }

  private async listStored(organizationId: string): Promise<CatalogueAgent[]> {
    const rows = await this.repository.visibleTo(organizationId, {});
    const agents = await Promise.all(rows.map((row) => this.withDefinition(row)));
    return agents.filter((agent) => agent !== undefined);
  }

  private async withDefinition({ id, name, version }: AgentRow) {
    const stored = await this.version(version);
    return stored && { id, name, version, definition: stored.definition };
  }

  private async readVersion(version: string): Promise<AgentVersion | undefined> {
    const stored = await this.repository.openVersion(version);
    if (!stored) return undefined;
    return { ...stored, folder: this.ownFolders.get(stored.definition.name) ?? stored.folder };
  }
}
