import {
  type Agent,
  type AgentDefinition,
  type BackendDefinition,
  Redactor,
} from '@holdpoint/core';
import { createModel } from '@holdpoint/models';
import {
  HostFolders,
  loadHooks,
  openToolbox,
  outputFormat,
  skillsAppendix,
  type Toolbox,
} from '@holdpoint/tools';

type Surroundings = Parameters<typeof openToolbox>[1] & {
  model: Parameters<typeof createModel>[1];
  serverSecrets: string[];
  whyUnset: (variable: string) => string;
};

/** The agent may run only while neither `lacks` nor `reachServers` names anything. */
export interface Assembly extends Pick<Toolbox, 'lacks' | 'reachServers'> {
  name: string;
  agent: Agent;
}

/** Puts a definition together with its model, tools and hooks. */
export async function assemble(
  definition: AgentDefinition,
  backend: BackendDefinition | undefined,
  surroundings: Surroundings,
): Promise<Assembly> {
  const { name, prompt, rules, budget, history, maxSteps, maxTools, skills } = definition;
  const { folder, serverSecrets, whyUnset } = surroundings;
  const toolbox = await openToolbox(definition, surroundings);
  const { hooks, lacks } = await loadHooks(definition, folder);
  const { model, secrets } = createModel(backend, surroundings.model);
  const format = definition.output && outputFormat(definition.output);
  const provider = backend?.api === 'demo' ? undefined : backend;
  const agent: Agent = {
    prompt,
    promptAppendix: [skillsAppendix(skills), format?.appendix].filter(Boolean).join('\n\n'),
    rules,
    budget,
    history,
    maxSteps,
    maxTools,
    model,
    price: provider?.price,
    contextWindow: provider?.contextWindow,
    tools: toolbox.tools,
    hooks,
    output: format?.output,
    redactor: new Redactor({
      secrets: [...secrets, ...toolbox.secrets, ...serverSecrets],
      paths: new HostFolders(folder).placeholders,
    }),
  };
  const explained = toolbox.lacks.map((lack) =>
    lack.kind === 'secret' ? { ...lack, cause: whyUnset(lack.name) } : lack,
  );
  return { name, agent, lacks: [...explained, ...lacks], reachServers: toolbox.reachServers };
}
