import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, closeSync, mkdirSync, openSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { keepSecret, readIfPresent, writePrivate } from '../private-file';
import { findProgram } from '../programs/find-program';
import {
  type Account,
  resolveSiblingProgram,
  type Program,
  type Search,
} from '../programs/program';
import { freePort } from './free-port';
import { getPostgresRequirement } from './postgres-program';
import { type LocalDatabase, startServerProcess } from './server-process';

const USER = 'holdpoint';

const CONFIGURATION = [
  'listen_addresses=127.0.0.1',
  // A socket's path may be no longer than about 100 bytes.
  'unix_socket_directories=',
  'max_connections=300',
  // A download comes without LLVM.
  'jit=off',
];

/** A program, the folder that holds its data, and whom it runs as. */
interface Installation {
  program: Program;
  home: string;
  account: Account | undefined;
}

export async function startPostgres(
  folder: string,
  search: Search,
  wantedPort?: number,
): Promise<LocalDatabase> {
  const home = join(folder, 'cluster');
  const dataVersion = readIfPresent(join(home, 'data/PG_VERSION'));
  const wanted = getPostgresRequirement(dataVersion ? Number(dataVersion) : undefined);
  const program = await findProgram(wanted, search);
  search.report(`Starting PostgreSQL ${program.major} from ${program.path}`);

  const installation = { program, home, account: wanted.account };
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const password = keepSecret(join(folder, 'password'));
  if (!dataVersion) await createCluster(installation, password);

  const port = wantedPort ?? (await freePort());
  const options = [...CONFIGURATION, `port=${port}`].flatMap((setting) => ['-c', setting]);
  const server = await startServerProcess('PostgreSQL', join(folder, 'process.json'), () =>
    launch(installation, program.path, (base) => ['-D', `${base}/data`, ...options]),
  );
  return { ...server, port, url: `postgres://${USER}:${password}@127.0.0.1:${port}/postgres` };
}

/** Made under another name, so that an interrupted first start leaves no half-made cluster. */
async function createCluster(installation: Installation, password: string): Promise<void> {
  const { program, home, account } = installation;
  const passwordFile = join(home, 'password');
  rmSync(join(home, 'draft'), { recursive: true, force: true });
  writePrivate(passwordFile, password);
  if (account) for (const path of [home, passwordFile]) chownSync(path, account.uid, account.gid);

  const initdb = launch(installation, resolveSiblingProgram(program.path, 'initdb'), (base) => [
    ...[`--pgdata=${base}/draft`, `--username=${USER}`, `--pwfile=${base}/password`],
    ...['--auth=scram-sha-256', '--encoding=UTF8', '--locale=C'],
  ]);
  let complaints = '';
  initdb.stdout?.resume();
  initdb.stderr?.on('data', (chunk: Buffer) => (complaints += chunk.toString()));
  await once(initdb, 'close');
  rmSync(passwordFile);
  if (initdb.exitCode !== 0) throw new Error(`initdb failed:\n${complaints.trim()}`);
  renameSync(join(home, 'draft'), join(home, 'data'));
}

/**
 * Another account may not pass through the folders above the data, such as root's home. On Linux
 * it reaches the data through an inherited descriptor instead, and no folder has to be opened up.
 */
function launch(
  { program, home, account }: Installation,
  executable: string,
  argumentsFor: (base: string) => string[],
): ChildProcess {
  const descriptor = openSync(home, 'r');
  const base = account && process.platform === 'linux' ? '/proc/self/fd/3' : home;
  try {
    return spawn(executable, argumentsFor(base), {
      ...account,
      cwd: '/',
      env: { ...program.variables, LC_ALL: 'C' },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', descriptor],
    });
  } finally {
    closeSync(descriptor);
  }
}
