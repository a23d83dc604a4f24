import type { AgentDefinition } from '@holdpoint/core';
import { type Lack, lackOfTool } from '../lack';
import { loadFunction } from './load-function';
import { loadHooks } from './load-hooks';

/** Loads an agent's function tools and hooks, and names those that cannot be used. Never rejects. */
export async function lacksInCode(agent: AgentDefinition, folder: string): Promise<Lack[]> {
  const { lacks } = await loadHooks(agent, folder);
  for (const tool of agent.tools) {
    if (tool.type !== 'function' || tool.module === undefined) continue;
    // What is written in a `*.agent.ts` was loaded with the definition.
    if (tool.module === agent.code?.module) continue;
    try {
      await loadFunction(tool, folder);
    } catch (error) {
      lacks.push(lackOfTool(tool.name, error, true));
    }
  }
  return lacks;
}
