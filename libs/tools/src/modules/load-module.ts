import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { HOLDPOINT_EXPORTS } from '@holdpoint/definitions';
import { createJiti } from 'jiti';
import { runWithTimeout } from '../function/timeout';

const LOAD_TIMEOUT_MS = 30_000;
const NO_IMPORT = 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG';

const jiti = createJiti(__filename, {
  // No disk cache: it may be in a temporary folder that other users can write to.
  fsCache: false,
  virtualModules: { holdpoint: HOLDPOINT_EXPORTS },
});

const required = new Map<string, unknown>();

/** What `pick` takes from a module's exports. Rejects if it throws, or the module does not load. */
export function loadModule<T>(path: string, pick: (exports: unknown) => T): Promise<T> {
  return runWithTimeout(importAndPick(path, pick), LOAD_TIMEOUT_MS, () => {
    throw new Error(`The module did not load within ${LOAD_TIMEOUT_MS / 1000} s.`);
  });
}

async function importAndPick<T>(path: string, pick: (exports: unknown) => T): Promise<T> {
  const exports = required.get(path) ?? (await importOrRequire(path));
  try {
    return pick(exports);
  } catch {
    // Node keeps a module for good, and the file may have been mended since.
    return pick(await importAfresh(path));
  }
}

/** Jest, where the testing kit runs, forbids `import()`. */
async function importOrRequire(path: string): Promise<unknown> {
  try {
    return await jiti.import(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException | null)?.code !== NO_IMPORT) throw error;
    required.set(path, await importAfresh(path, { async: false }));
    return required.get(path);
  }
}

async function importAfresh(path: string, { async = true } = {}): Promise<unknown> {
  const filename = fileURLToPath(jiti.esmResolve(path));
  const source = await readFile(filename, 'utf8');
  return jiti.evalModule(source, { filename, async, forceTranspile: true, cache: {} });
}
