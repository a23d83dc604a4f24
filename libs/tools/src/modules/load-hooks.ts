import { resolve } from 'node:path';
import type { AgentDefinition, HookModule } from '@holdpoint/core';
import { codeOf } from '@holdpoint/definitions';
import { type MissingDependency, toMissingTool } from '../missing-dependency';
import { hooksIn } from './hook-exports';
import { loadModule } from './load-module';

/** An agent's hook modules in the order of its file, and those that cannot be used. Never rejects. */
export async function loadHooks(
  agent: Pick<AgentDefinition, 'hooks' | 'code' | 'organizationId'>,
  folder: string,
): Promise<{ hooks: HookModule[]; missing: MissingDependency[] }> {
  const hooks: HookModule[] = [];
  const missing: MissingDependency[] = [];
  for (const [at, path] of agent.hooks.entries()) {
    try {
      if (agent.organizationId) throw new Error("An organization's agent runs no code.");
      hooks.push(
        path === agent.code?.module
          ? hooksIn(codeOf(agent.code, folder).hooks.get(at))
          : await loadModule(resolve(folder, path), hooksIn),
      );
    } catch (error) {
      missing.push(toMissingTool(path, error, true));
    }
  }
  return { hooks, missing };
}
