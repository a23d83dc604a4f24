import { type Agent, type AgentDefinition, Redactor } from '@holdpoint/core';
import { HostFolders } from './host-folders';
import { loadHooks } from './modules/load-hooks';
import { outputFormat } from './output';
import { skillsAppendix } from './skills';
import { openToolbox, type Surroundings, type Toolbox } from './toolbox';

/** The agent may run only while neither `lacks` nor `reachServers` names anything. */
export interface Equipped extends Pick<Toolbox, 'lacks' | 'reachServers'> {
  agent: Omit<Agent, 'model'>;
}

/** Puts a definition together with its tools and hooks. Its runs never show `secrets`. */
export async function equip(
  definition: AgentDefinition,
  surroundings: Surroundings,
  secrets: string[],
): Promise<Equipped> {
  const { prompt, rules, budget, history, maxSteps, maxTools, skills } = definition;
  const { folder } = surroundings;
  const toolbox = await openToolbox(definition, surroundings);
  const { hooks, lacks } = await loadHooks(definition, folder);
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
  return { agent, lacks: [...toolbox.lacks, ...lacks], reachServers: toolbox.reachServers };
}
