import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { warn, type Place } from '../problems';
import type { FileSource } from '../reading/file-source';
import type { Assembly } from './assembly';

const MODULE_ENDINGS = ['', '.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '/index.ts', '/index.js'];

/** A file names a module from its own folder, and a definition from the top agent's. */
export function modulePath(typed: string, place: Place, label: string, assembly: Assembly): string {
  const way = relative(assembly.folder, dirname(place.file));
  const path = way === '' || isAbsolute(typed) ? typed : join(way, typed).replaceAll(sep, '/');
  if (!isModule(resolve(assembly.folder, path), assembly.files)) {
    warn(assembly, place, `${label} was not found. Runs are suspended until it is there`);
  }
  return path;
}

function isModule(path: string, files: FileSource): boolean {
  // TypeScript's convention is to import "./tools.js" for tools.ts.
  const candidates = [...MODULE_ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')];
  return candidates.some((candidate) => files.kind(candidate) === 'file');
}
