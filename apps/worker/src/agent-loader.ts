import { AgentCatalogue, Backends } from '@holdpoint/agents';
import { secretsIn, Settings } from '@holdpoint/config';
import { Redactor, type Agent, type Suspension } from '@holdpoint/core';
import { createModel } from '@holdpoint/models';
import { persist } from '@holdpoint/runs';
import { openToolbox } from '@holdpoint/tools';
import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

const CACHED_AGENTS = 200;

interface AgentRequest {
  version: string;
  backend: string | undefined;
  organizationId: string;
  userId: string;
  /** The versions of named sub-agents, as the run recorded them. */
  subAgents?: Record<string, string>;
}

type Loaded = { kind: 'ready'; agent: Agent } | { kind: 'missing'; suspension: Suspension };

/** Makes versions of agents ready to run on this worker, and remembers those that it cannot. */
@Injectable()
export class AgentLoader {
  private readonly logger = new Logger(AgentLoader.name);
  private readonly loading = new LRUCache<string, Promise<Loaded | undefined>>({
    max: CACHED_AGENTS,
  });
  private readonly lacking = new Set<string>();

  constructor(
    private readonly catalogue: AgentCatalogue,
    private readonly backends: Backends,
    private readonly settings: Settings,
  ) {}

  /** Only an agent that is ready is kept, so what was missing is looked for again next time. */
  async load({ version, backend }: AgentRequest): Promise<Loaded | undefined> {
    const key = `${version} ${backend ?? ''}`;
    const loading = this.loading.get(key) ?? this.open(version, backend);
    this.loading.set(key, loading);
    let loaded: Loaded | undefined;
    try {
      return (loaded = await loading);
    } finally {
      if (loaded?.kind === 'ready') this.lacking.delete(version);
      else this.forget(key, version);
    }
  }

  lackingVersions(): string[] {
    return [...this.lacking];
  }

  private forget(key: string, version: string): void {
    this.loading.delete(key);
    this.lacking.add(version);
  }

  private async open(version: string, backend: string | undefined): Promise<Loaded | undefined> {
    const stored = await persist(() => this.catalogue.version(version));
    if (!stored) return undefined;
    const { definition, folder } = stored;
    const { variable } = this.settings;

    const toolbox = await openToolbox(definition.tools, { folder, variable });
    if (toolbox.kind === 'missing') {
      const details = { agent: definition.name, ...toolbox.suspension, causes: toolbox.causes };
      // A run may come back here many times before another worker takes it.
      if (!this.lacking.has(version)) this.logger.warn(details, 'An agent cannot run here');
      return toolbox;
    }
    const { model, secrets } = createModel(
      await this.backends.resolve(definition, backend),
      variable,
    );
    const redactor = new Redactor({
      secrets: [...secrets, ...toolbox.secrets, ...secretsIn(this.settings)],
      paths: [folder, process.cwd()],
    });
    const { prompt, rules, history, maxSteps, maxTools } = definition;
    const limits = { history, maxSteps, maxTools };
    const tools = () => toolbox.tools;
    const agent = {
      prompt,
      promptAppendix: '',
      rules,
      ...limits,
      tools,
      hooks: [],
      model,
      redactor,
    };
    return { kind: 'ready', agent };
  }
}
