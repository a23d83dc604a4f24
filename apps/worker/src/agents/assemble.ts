import { type Agent, type AgentDefinition, type BackendDefinition, FREE } from '@holdpoint/core';
import { createModel } from '@holdpoint/models';
import { observeAgent } from '@holdpoint/telemetry';
import { attachTools, type AgentWithTools } from '@holdpoint/tools';

type Surroundings = Parameters<typeof attachTools>[1] & {
  model: Parameters<typeof createModel>[1];
  serverSecrets: string[];
  whyUnset: (variable: string) => string;
};

export interface Assembly extends AgentWithTools {
  name: string;
  agent: Agent;
}

/** Puts a definition together with its model, tools and hooks. */
export async function assemble(
  definition: AgentDefinition,
  backend: BackendDefinition | undefined,
  surroundings: Surroundings,
): Promise<Assembly> {
  const { serverSecrets, whyUnset } = surroundings;
  const { model, secrets } = createModel(backend, surroundings.model);
  const { agent, missing, reachServers } = await attachTools(definition, surroundings, [
    ...secrets,
    ...serverSecrets,
  ]);
  const provider = backend?.api === 'demo' ? undefined : backend;
  return {
    name: definition.name,
    agent: observeAgent(
      {
        ...agent,
        model,
        price: provider ? provider.price : FREE,
        contextWindow: provider?.contextWindow,
      },
      backend,
    ),
    missing: missing.map((lack) =>
      lack.kind === 'secret' ? { ...lack, cause: whyUnset(lack.name) } : lack,
    ),
    reachServers,
  };
}
