import { AgentCatalogue, Backends, RunAccess } from '@holdpoint/agents';
import { secretsIn, Settings } from '@holdpoint/config';
import type { Agent, Suspension } from '@holdpoint/core';
import { retryWhileDatabaseIsDown } from '@holdpoint/database';
import { type MissingDependency, McpConnections } from '@holdpoint/tools';
import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { assemble, type Assembly } from './assemble';
import { SubAgents } from './sub-agents';

const CACHED_AGENTS = 1000;
const REMEMBERED_WARNINGS = 1000;

interface AgentRequest {
  version: string;
  backend: string | undefined;
  organizationId: string;
  userId: string;
  /** The versions of named sub-agents, as the run recorded them. */
  subAgents?: Record<string, string>;
}

type Loaded =
  | { kind: 'ready'; agent: Agent }
  /** `isLocal`: another worker may have all of it. */
  | { kind: 'missing'; suspension: Suspension; isLocal: boolean };

/** Makes versions of agents ready to run on this worker, and remembers those that it cannot. */
@Injectable()
export class AgentLoader {
  private readonly logger = new Logger(AgentLoader.name);
  private readonly assemblies = new LRUCache<string, Promise<Assembly>>({ max: CACHED_AGENTS });
  private readonly warned = new LRUCache<string, true>({ max: REMEMBERED_WARNINGS });
  private readonly lacking = new Set<string>();

  constructor(
    private readonly catalogue: AgentCatalogue,
    private readonly backends: Backends,
    private readonly access: RunAccess,
    private readonly subAgents: SubAgents,
    private readonly connections: McpConnections,
    private readonly settings: Settings,
  ) {}

  /** Undefined when this worker cannot open the version. */
  async load(request: AgentRequest): Promise<Loaded | undefined> {
    const { version } = request;
    const assembly = await retryWhileDatabaseIsDown(() => this.assemblyFor(request));
    if (!assembly) {
      this.lacking.add(version);
      return undefined;
    }
    const { agent } = assembly;
    const lacks = [...assembly.missing, ...(await assembly.reachServers())];
    if (lacks.length === 0) {
      this.lacking.delete(version);
      return { kind: 'ready', agent };
    }
    if (lacks.some(({ isLocal }) => isLocal)) this.lacking.add(version);
    this.warnOnce(assembly, lacks);
    const isLocal = lacks.every((lack) => lack.isLocal);
    return { kind: 'missing', suspension: suspensionFor(lacks), isLocal };
  }

  lackingVersions(): string[] {
    return [...this.lacking];
  }

  /** Only a whole assembly is kept, so what was missing is looked for again next time. */
  private async assemblyFor(request: AgentRequest): Promise<Assembly | undefined> {
    const { version, backend: backendName, organizationId, userId } = request;
    const stored = await this.catalogue.version(version);
    if (!stored) return undefined;
    const { definition, folder } = stored;
    const backend = await this.backends.resolve(definition, backendName);
    const access = await this.access.open(definition, backend, { organizationId, userId });
    const named = await this.subAgents.versions(definition, organizationId, request.subAgents);

    // An entry of backends.yaml is no part of the version, and may change under its name.
    const entry = backend && this.backends.isServers(backend) ? backend : undefined;
    // Organizations share an assembly only if it holds no connection to an MCP server.
    const owner = definition.tools.some(({ type }) => type === 'mcp') && organizationId;
    const key = JSON.stringify([
      version,
      backendName,
      entry,
      [...named],
      access.fingerprint,
      owner,
    ]);
    const assembling =
      this.assemblies.get(key) ??
      assemble(definition, backend, {
        ...access.tools,
        model: access.model,
        folder,
        connections: this.connections,
        runsOf: organizationId,
        chooseSubAgent: (tool) => this.subAgents.choose(tool, { definition, backendName }, named),
        // An organization's agent cannot come by these, and could test guesses against the redaction.
        serverSecrets: definition.organizationId === undefined ? secretsIn(this.settings) : [],
      });
    this.assemblies.set(key, assembling);
    let assembly: Assembly | undefined;
    try {
      return (assembly = await assembling);
    } finally {
      if (assembly?.missing.length !== 0) this.assemblies.delete(key);
    }
  }

  /** A run may come back many times before another worker takes it, or the lack is mended. */
  private warnOnce({ name, agent }: Assembly, lacks: MissingDependency[]): void {
    const missing = lacks.map((lack) => lack.name);
    // A secret that is set, and still of no use, is news. A server's last words may differ each time.
    const secrets = lacks.filter(({ kind }) => kind === 'secret');
    const key = JSON.stringify([name, missing, secrets]);
    if (this.warned.has(key)) return;
    this.warned.set(key, true);
    const causes = lacks.flatMap((lack) => (lack.cause ? `${lack.name}: ${lack.cause}` : []));
    const details = { agent: name, missing, causes: agent.redactor.value(causes) };
    this.logger.warn(details, 'An agent cannot run here');
  }
}

function suspensionFor(lacks: MissingDependency[]): Suspension {
  const tools = lacks.filter(({ kind }) => kind === 'tool');
  const missing = [...new Set((tools.length > 0 ? tools : lacks).map(({ name }) => name))];
  return { reason: tools.length > 0 ? 'MISSING_TOOLS' : 'MISSING_SECRETS', missing };
}
