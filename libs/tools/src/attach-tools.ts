import { type Agent, type AgentDefinition, Redactor } from '@holdpoint/core';
import { HostFolders } from './host-folders';
import { loadHooks } from './modules/load-hooks';
import { outputFormat } from './output';
import { skillsAppendix } from './skills';
import { openToolbox, type ToolDependencies, type Toolbox } from './toolbox';

/** The agent may run only while neither `missing` nor `reachServers` names anything. */
export interface AgentWithTools extends Pick<Toolbox, 'missing' | 'reachServers'> {
  agent: Omit<Agent, 'model'>;
}

/** Puts a definition together with its tools and hooks. Its runs never show `secrets`. */
export async function attachTools(
  definition: AgentDefinition,
  dependencies: ToolDependencies,
  secrets: string[],
): Promise<AgentWithTools> {
  const { prompt, rules, budget, history, maxSteps, maxTools, skills } = definition;
  const { folder } = dependencies;
  const toolbox = await openToolbox(definition, dependencies);
  const { hooks, missing } = await loadHooks(definition, folder);
  const format = definition.output && outputFormat(definition.output);
  const agent = {
    prompt,
    promptAppendix: [skillsAppendix(skills), format?.appendix].filter(Boolean).join('\n\n'),
    rules,
    budget,
    history,
    maxSteps,
    maxTools,
    tools: toolbox.tools,
    hooks,
    output: format?.output,
    redactor: new Redactor({
      secrets: [...secrets, ...toolbox.secrets],
      paths: new HostFolders(folder).placeholders,
    }),
  };
  return { agent, missing: [...toolbox.missing, ...missing], reachServers: toolbox.reachServers };
}
