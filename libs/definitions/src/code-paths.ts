import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Loading } from './loading';
import type { Place } from './problems';

const MODULE_ENDINGS = ['', '.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '/index.ts', '/index.js'];

/** A file names a module from its own folder, and a definition from the top agent's. */
export function fromTopFolder(module: string, folder: string, topFolder: string): string {
  const way = relative(topFolder, folder);
  return way === '' || isAbsolute(module) ? module : join(way, module).replaceAll(sep, '/');
}

export function warnIfMissing(
  module: string,
  topFolder: string,
  what: Place & { label: string },
  { files, warnings }: Loading,
): void {
  const path = resolve(topFolder, module);
  // TypeScript's convention is to import "./tools.js" for tools.ts.
  const candidates = [...MODULE_ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')];
  if (candidates.some((candidate) => files.kind(candidate) === 'file')) return;
  const { label, ...place } = what;
  warnings.push({
    ...place,
    message: `${label} was not found. Runs are suspended until it is there`,
  });
}
