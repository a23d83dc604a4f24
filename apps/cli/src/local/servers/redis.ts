import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { keepSecret } from '../private-file';
import { findProgram } from '../programs/find-program';
import type { Program, Search, ProgramRequirement } from '../programs/program';
import { freePort } from './free-port';
import { type LocalDatabase, startServerProcess } from './server-process';

const wanted: ProgramRequirement = {
  title: 'Redis',
  setting: 'REDIS_URL',
  executables: ['redis-server', 'valkey-server'],
  companions: [],
  minMajor: 7,
  usualFolders: (root) => ['opt/homebrew/bin', 'usr/local/bin'].map((path) => join(root, path)),
  packages: {
    conda: 'valkey-server',
    apt: 'redis-server',
    brew: 'valkey',
    dnf: 'valkey',
    apk: 'valkey',
    pacman: 'valkey',
  },
};

export function findRedis(search: Search): Promise<Program> {
  return findProgram(wanted, search);
}

/** It saves nothing: PostgreSQL holds all that is needed to fill it again. */
export async function startRedis(
  folder: string,
  search: Search,
  wantedPort?: number,
): Promise<LocalDatabase> {
  const program = await findRedis(search);
  search.report(`Starting Redis from ${program.path}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const password = keepSecret(join(folder, 'password'));
  const port = wantedPort ?? (await freePort());

  const server = await startServerProcess('Redis', join(folder, 'process.json'), () => {
    const child = spawn(program.path, ['-'], {
      cwd: folder,
      env: program.variables,
      detached: true,
    });
    // On stdin, because any user can read a command line.
    child.stdin.end(`bind 127.0.0.1\nport ${port}\nrequirepass ${password}\nsave ""\n`);
    return child;
  });
  return { ...server, port, url: `redis://:${password}@127.0.0.1:${port}` };
}
