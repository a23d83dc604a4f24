import { resolve } from 'node:path';
import type { AgentDefinition, FunctionToolDefinition, HookModule } from '@holdpoint/core';
import { resolveAgentCode } from '@holdpoint/definitions';
import type { ToolFunction } from '../function/function-tool';
import { type MissingDependency, toMissingTool } from '../missing-dependency';
import { extractHooks } from './hook-exports';
import { loadModule } from './load-module';

/** Throws if the module or its export is not there, or the module does not load. */
export function loadFunction(
  { module, export: name }: FunctionToolDefinition,
  folder: string,
): Promise<ToolFunction> {
  if (module === undefined) throw new Error('Only JavaScript and TypeScript can run here.');
  return loadModule(resolve(folder, module), (exports) => {
    const named = (exports as Record<string, unknown> | undefined)?.[name];
    const found = name === 'default' ? (named ?? exports) : named;
    if (typeof found === 'function') return found as ToolFunction;
    throw new Error(`The module exports no function named "${name}".`);
  });
}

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
          ? extractHooks(resolveAgentCode(agent.code, folder).hooks.get(at))
          : await loadModule(resolve(folder, path), extractHooks),
      );
    } catch (error) {
      missing.push(toMissingTool(path, error, true));
    }
  }
  return { hooks, missing };
}
