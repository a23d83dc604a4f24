import { resolve } from 'node:path';
import type { FunctionToolDefinition } from '@holdpoint/core';
import type { ToolFunction } from '../function/function-tool';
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
