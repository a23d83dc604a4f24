import type { Settings } from '@holdpoint/config';
import { Refusal, type AgentDefinition, type BackendDefinition } from '@holdpoint/core';

const DEMO = 'demo';

export interface BackendChoice {
  /** What the run records. Undefined stands for the model that the agent's file names. */
  name: string | undefined;
  backend: BackendDefinition | undefined;
  model: string;
}

/** The backend of a new run: the one asked for, else the server's default, else the agent's own. */
export function chooseBackend(
  definition: AgentDefinition,
  requested: string | undefined,
  settings: Pick<Settings, 'backend'>,
): BackendChoice {
  const name = requested ?? defaultName(definition, settings);
  const backend = backendOf(definition, name);
  if (name !== undefined && !backend) {
    throw new Refusal(
      'INVALID',
      name === DEMO
        ? `Agent "${definition.name}" has no demo script, so it cannot run on the demo backend.`
        : `Unknown backend ${JSON.stringify(name.slice(0, 64))}. Name "${DEMO}", or none for the agent's own model.`,
    );
  }
  return { name, backend, model: backend?.api === DEMO ? DEMO : (backend?.model ?? '') };
}

/** Reads no setting, so every worker arrives at the backend that was chosen at the start. */
export function backendOf(
  { backend, demoScript }: AgentDefinition,
  name: string | undefined,
): BackendDefinition | undefined {
  if (name === undefined) return backend;
  return name === DEMO && demoScript ? { api: DEMO, script: demoScript } : undefined;
}

function defaultName(definition: AgentDefinition, settings: Pick<Settings, 'backend'>) {
  if (definition.backend?.api === DEMO) return DEMO;
  return backendOf(definition, settings.backend) ? settings.backend : undefined;
}
