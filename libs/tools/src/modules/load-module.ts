import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { HOLDPOINT_EXPORTS } from '@holdpoint/definitions';
import { createJiti } from 'jiti';
import { withinTime } from '../function/within-time';

const LOAD_TIMEOUT_MS = 30_000;
const NO_IMPORT_UNDER_JEST = 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG';

const jiti = createJiti(__filename, {
  // Its cache of compiled code may lie in a temporary folder that other users can write to.
  fsCache: false,
  virtualModules: { holdpoint: HOLDPOINT_EXPORTS },
});

/** What `pick` takes from a module's exports. Rejects if it throws, or the module does not load. */
export function loadModule<T>(path: string, pick: (exports: unknown) => T): Promise<T> {
  return withinTime(importAndPick(path, pick), LOAD_TIMEOUT_MS, () => {
    throw new Error(`The module did not load within ${LOAD_TIMEOUT_MS / 1000} s.`);
  });
}

async function importAndPick<T>(path: string, pick: (exports: unknown) => T): Promise<T> {
  const exports = await jiti.import(path).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException | null)?.code !== NO_IMPORT_UNDER_JEST) throw error;
    return importAfresh(path, { async: false });
  });
  try {
    return pick(exports);
  } catch {
    // Node keeps a module for good, and the file may have been mended since.
    return pick(await importAfresh(path));
  }
}

async function importAfresh(path: string, { async = true } = {}): Promise<unknown> {
  const filename = fileURLToPath(jiti.esmResolve(path));
  const source = await readFile(filename, 'utf8');
  return jiti.evalModule(source, { filename, async, forceTranspile: true, cache: {} });
}
