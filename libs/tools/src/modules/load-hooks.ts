import { resolve } from 'node:path';
import type { AgentDefinition, HookModule } from '@holdpoint/core';
import { type Lack, lackOfTool } from '../lack';
import { hooksIn } from './hook-exports';
import { loadModule } from './load-module';

/** An agent's hook modules in the order of its file, and those that cannot be used. Never rejects. */
export async function loadHooks(
  agent: Pick<AgentDefinition, 'hooks' | 'organizationId'>,
  folder: string,
): Promise<{ hooks: HookModule[]; lacks: Lack[] }> {
  const hooks: HookModule[] = [];
  const lacks: Lack[] = [];
  for (const path of agent.hooks) {
    try {
      if (agent.organizationId) throw new Error("An organization's agent runs no code.");
      hooks.push(await loadModule(resolve(folder, path), hooksIn));
    } catch (error) {
      lacks.push(lackOfTool(path, error, true));
    }
  }
  return { hooks, lacks };
}
