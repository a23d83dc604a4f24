import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FunctionToolDefinition } from '@holdpoint/core';
import { createJiti } from 'jiti';
import { OutcomeUnknownError, ToolError } from './errors';
import type { ToolFunction } from './function-tool';
import { withinTime } from './within-time';

const LOAD_TIMEOUT_MS = 30_000;

const jiti = createJiti(__filename, {
  // Its cache of compiled code may lie in a temporary folder that other users can write to.
  fsCache: false,
  virtualModules: { holdpoint: { ToolError, OutcomeUnknownError } },
});

/** Throws if the module or its export is not there, or the module does not load. */
export function loadFunction(
  { module, export: name }: FunctionToolDefinition,
  folder: string,
): Promise<ToolFunction> {
  if (module === undefined) throw new Error('Only JavaScript and TypeScript can run here.');
  return withinTime(importFunction(resolve(folder, module), name), LOAD_TIMEOUT_MS, () => {
    throw new Error(`The module did not load within ${LOAD_TIMEOUT_MS / 1000} s.`);
  });
}

async function importFunction(path: string, name: string): Promise<ToolFunction> {
  const found =
    exportedFunction(await jiti.import(path), name) ??
    exportedFunction(await importAfresh(path), name);
  if (!found) throw new Error(`The module exports no function named "${name}".`);
  return found;
}

/** Node keeps a module for good, and the export may have been added since. */
async function importAfresh(path: string): Promise<unknown> {
  const filename = fileURLToPath(jiti.esmResolve(path));
  const source = await readFile(filename, 'utf8');
  return jiti.evalModule(source, { filename, async: true, forceTranspile: true, cache: {} });
}

function exportedFunction(exports: unknown, name: string): ToolFunction | undefined {
  const named = (exports as Record<string, unknown> | undefined)?.[name];
  const found = name === 'default' ? (named ?? exports) : named;
  return typeof found === 'function' ? (found as ToolFunction) : undefined;
}
