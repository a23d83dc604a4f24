import type { AgentDefinition } from '@holdpoint/core';
import { type MissingDependency, toMissingTool } from '../missing-dependency';
import { loadFunction } from './load-function';
import { loadHooks } from './load-hooks';

/** Loads an agent's function tools and hooks, and names those that cannot be used. Never rejects. */
export async function findMissingCode(
  agent: AgentDefinition,
  folder: string,
): Promise<MissingDependency[]> {
  const { missing } = await loadHooks(agent, folder);
  for (const tool of agent.tools) {
    if (tool.type !== 'function' || tool.module === undefined) continue;
    // What is written in a `*.agent.ts` was loaded with the definition.
    if (tool.module === agent.code?.module) continue;
    try {
      await loadFunction(tool, folder);
    } catch (error) {
      missing.push(toMissingTool(tool.name, error, true));
    }
  }
  return missing;
}
