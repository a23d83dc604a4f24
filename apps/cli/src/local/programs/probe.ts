import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Program, Wanted } from './program';

/** The first executable in these folders that has a fitting version, and that its account can run. */
export function probe(
  wanted: Wanted,
  folders: string[],
  variables: Program['variables'] = {},
): Program | undefined {
  const paths = folders.flatMap((folder) => wanted.executables.map((name) => join(folder, name)));
  for (const path of paths.filter((candidate) => isComplete(wanted, candidate))) {
    const run = spawnSync(path, ['--version'], { ...wanted.account, env: variables, cwd: '/' });
    if (run.status !== 0) continue;
    const major = Number(/(?:\) |v=|Chrom\w+ |PgBouncer )(\d+)/.exec(run.stdout.toString())?.[1]);
    const fits = wanted.exactMajor ? major === wanted.exactMajor : major >= wanted.minMajor;
    if (fits) return { path, major, variables };
  }
  return undefined;
}

export function companionOf(executable: string, name: string): string {
  return join(dirname(realpathSync(executable)), name);
}

function isComplete({ companions }: Wanted, path: string): boolean {
  return existsSync(path) && companions.every((name) => existsSync(companionOf(path, name)));
}
