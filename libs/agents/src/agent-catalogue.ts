import { isAgentName } from '@holdpoint/definitions';
import { Refusal, type AgentDefinition } from '@holdpoint/core';
import { type Actor, can, canUseAgent } from '@holdpoint/tenancy';
import { LRUCache } from 'lru-cache';
import { validate as isUuid } from 'uuid';
import {
  listCalledAgentNames,
  computeVersion,
  flattenInlineAgents,
  type AgentVersion,
} from './agent-version';
import type { AgentRepository, AgentRow } from './agent.repository';

const CACHED_VERSIONS = 200;

export interface CatalogueAgent {
  id: string;
  name: string;
  version: string;
  definition: AgentDefinition;
}

/**
 * The agents that can be started, and every version that a run may still need. Of the operator's
 * agents, a process with agent files offers exactly those, from memory, and one without offers
 * what the others have stored. An operator's agent hides an organization's of the same name.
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

  private constructor(
    private readonly repository: AgentRepository,
    private readonly hasFiles: boolean,
  ) {}

  static async open(repository: AgentRepository, own?: AgentVersion[]): Promise<AgentCatalogue> {
    const catalogue = new AgentCatalogue(repository, own !== undefined);
    for (const agent of own ?? []) await catalogue.addOwn(agent);
    return catalogue;
  }

  async find(actor: Actor, name: string): Promise<CatalogueAgent | undefined> {
    const agent = await this.findForRun(actor.organizationId, name);
    return agent && isAvailableToMember(agent, actor) ? agent : undefined;
  }

  /** One that the actor may neither use nor manage is refused exactly as an unknown one. */
  async require(actor: Actor, name: string): Promise<CatalogueAgent> {
    const agent = await this.find(actor, name);
    if (agent) return agent;
    const quoted = JSON.stringify(name);
    const isManaged = isAgentName(name) && (await this.findManagedBy(actor, { name })).length > 0;
    throw new Refusal(
      'NOT_FOUND',
      isManaged
        ? `You can manage the agent ${quoted}, but not start it: its "access" leaves you out.`
        : `There is no agent ${quoted}.`,
    );
  }

  async findById(actor: Actor, id: string): Promise<CatalogueAgent | undefined> {
    if (!isUuid(id)) return undefined;
    const named =
      [...this.ownByName.values()].find((agent) => agent.id === id) ??
      (await this.findStoredRows(actor.organizationId, { id }))[0];
    const agent = named && (await this.find(actor, named.name));
    return agent?.id === id ? agent : undefined;
  }

  /** One that the actor may use or manage. */
  async findVisible(actor: Actor, id: string): Promise<CatalogueAgent | undefined> {
    return (await this.findById(actor, id)) ?? (await this.findManagedBy(actor, { id }))[0];
  }

  /** Those that the actor may use or manage, by name. Of two with one name, the usable is first. */
  async listVisible(actor: Actor): Promise<CatalogueAgent[]> {
    const [usable, managed] = await Promise.all([this.list(actor), this.findManagedBy(actor, {})]);
    const byId = new Map([...usable, ...managed].map((agent) => [agent.id, agent]));
    return [...byId.values()].sort(compareNames);
  }

  /** Those that the actor may use, by name. */
  async list(actor: Actor): Promise<CatalogueAgent[]> {
    const rows = await this.findStoredRows(actor.organizationId, {});
    const stored = await Promise.all(rows.map((row) => this.attachDefinition(row)));
    const agents = [...this.ownByName.values(), ...stored].filter((agent) => agent !== undefined);
    const admitted = await Promise.all(
      agents.map((each) => this.isAvailableToOrganization(each, actor.organizationId)),
    );
    const byName = new Map<string, CatalogueAgent>();
    for (const [index, agent] of agents.entries()) {
      if (admitted[index] && !byName.has(agent.name)) byName.set(agent.name, agent);
    }
    return [...byName.values()]
      .filter((agent) => isAvailableToMember(agent, actor))
      .sort(compareNames);
  }

  /** What the name means in this organization, whichever member's run asks. */
  async findForRun(organizationId: string, name: string): Promise<CatalogueAgent | undefined> {
    const own = this.ownByName.get(name);
    if (own && (await this.isAvailableToOrganization(own, organizationId))) return own;
    if (!isAgentName(name)) return undefined;
    for (const row of await this.findStoredRows(organizationId, { name })) {
      const agent = await this.attachDefinition(row);
      if (!agent) throw createUnreadableRefusal(name);
      if (await this.isAvailableToOrganization(agent, organizationId)) return agent;
    }
    return undefined;
  }

  /** The present version of every agent that a run of this one can come to call by name. */
  async resolveSubAgentVersions(organizationId: string, definition: AgentDefinition) {
    const names = new Set(listCalledAgentNames(definition));
    if (names.size === 0) return undefined;
    const versions = new Map<string, string>();
    // A set also visits what is added on the way, and each name once, so a cycle ends.
    for (const name of names) {
      const agent = await this.findForRun(organizationId, name);
      if (!agent) continue;
      versions.set(name, agent.version);
      for (const called of listCalledAgentNames(agent.definition)) names.add(called);
    }
    return Object.fromEntries(versions);
  }

  /** Undefined when there is no such version, or this process's keys cannot open it. */
  async findVersion(version: string): Promise<AgentVersion | undefined> {
    return this.ownByVersion.get(version) ?? this.storedVersions.fetch(version);
  }

  /** Whether the member manages this version of an agent, or it is or was offered to them. */
  async isVisible(actor: Actor, agent: CatalogueAgent): Promise<boolean> {
    const { organizationId } = agent.definition;
    if (organizationId && can(actor, 'agent:write', { organizationId })) return true;
    return (
      isAvailableToMember(agent, actor) &&
      this.isAvailableToOrganization(agent, actor.organizationId)
    );
  }

  /** Whoever may replace the organization's agents sees them all, whatever their `access` says. */
  private async findManagedBy(actor: Actor, match: { id?: string; name?: string }) {
    if (!can(actor, 'agent:write')) return [];
    const rows = await this.repository.listOwnedBy([actor.organizationId], match);
    const agents = await Promise.all(rows.map((row) => this.attachDefinition(row)));
    return agents.filter((agent) => agent !== undefined);
  }

  private async addOwn({ definition, folder }: AgentVersion): Promise<void> {
    const row = await this.repository.save({ definition, folder });
    this.ownByName.set(row.name, { ...row, definition });
    this.ownFolders.set(row.name, folder);
    for (const each of flattenInlineAgents(definition)) {
      this.ownByVersion.set(computeVersion(each), { definition: each, folder });
    }
  }

  private async isAvailableToOrganization(
    { definition }: CatalogueAgent,
    organizationId: string,
  ): Promise<boolean> {
    const listed = definition.access?.organizations;
    if (!listed || listed.includes(organizationId)) return true;
    const name = await this.repository.findOrganizationName(organizationId);
    return name !== undefined && listed.includes(name);
  }

  private findStoredRows(organizationId: string, match: { id?: string; name?: string }) {
    const owners = this.hasFiles ? [organizationId] : [null, organizationId];
    return this.repository.listOwnedBy(owners, match);
  }

  private async attachDefinition({ id, name, version }: AgentRow) {
    const stored = await this.findVersion(version);
    return stored && { id, name, version, definition: stored.definition };
  }

  private async readVersion(version: string): Promise<AgentVersion | undefined> {
    const stored = await this.repository.openVersion(version);
    if (!stored) return undefined;
    const { organizationId, name, partOf = name } = stored.definition;
    const ownFolder = organizationId ? undefined : this.ownFolders.get(partOf);
    return { definition: stored.definition, folder: ownFolder ?? stored.folder };
  }
}

function isAvailableToMember({ name, definition }: CatalogueAgent, actor: Actor): boolean {
  if (!canUseAgent(actor, name)) return false;
  return definition.access?.groups?.some((group) => actor.user.groups.includes(group)) ?? true;
}

function compareNames(a: CatalogueAgent, b: CatalogueAgent): number {
  return Number(a.name > b.name) - Number(a.name < b.name);
}

function createUnreadableRefusal(name: string): Refusal {
  return new Refusal(
    'UNAVAILABLE',
    `Agent "${name}" cannot be opened with this server's HOLDPOINT_SECRET_KEY. Give every process the same key.`,
  );
}
