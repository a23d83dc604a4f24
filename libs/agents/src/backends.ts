import { Settings } from '@holdpoint/config';
import {
  Refusal,
  type AgentChoice,
  type AgentDefinition,
  type BackendDefinition,
} from '@holdpoint/core';
import { Injectable } from '@nestjs/common';
import type { CatalogueAgent } from './agent-catalogue';

const DEMO = 'demo';

@Injectable()
export class Backends {
  constructor(private readonly settings: Settings) {}

  /** The backend of a new run: the one asked for, else the server's default, else the agent's own. */
  async choose(
    { name, version, definition }: Omit<CatalogueAgent, 'id'>,
    requested: string | undefined,
  ): Promise<AgentChoice> {
    const chosen = requested ?? (await this.defaultName(definition));
    const backend = await this.resolve(definition, chosen);
    if (chosen !== undefined && !backend) {
      throw new Refusal(
        'INVALID',
        chosen === DEMO
          ? `Agent "${definition.name}" has no demo script, so it cannot run on the demo backend.`
          : `Unknown backend ${JSON.stringify(chosen.slice(0, 64))}. Name "${DEMO}", or none for the agent's own model.`,
      );
    }
    const model = backend?.api === DEMO ? DEMO : (backend?.model ?? '');
    return { agent: { name, version }, backend: chosen, model };
  }

  /** Reads no setting, so every worker arrives at the backend that was chosen at the start. */
  resolve(
    { backend, demoScript }: AgentDefinition,
    name: string | undefined,
  ): Promise<BackendDefinition | undefined> {
    if (name === undefined) return Promise.resolve(backend);
    return Promise.resolve(
      name === DEMO && demoScript ? { api: DEMO, script: demoScript } : undefined,
    );
  }

  private async defaultName(definition: AgentDefinition): Promise<string | undefined> {
    if (definition.backend?.api === DEMO) return DEMO;
    const { backend } = this.settings;
    return (await this.resolve(definition, backend)) ? backend : undefined;
  }
}
