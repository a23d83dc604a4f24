import { spawn } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../../apps/cli/src/local/programs/find-program';
import type { ProgramRequirement } from '../../apps/cli/src/local/programs/program';
import { freePort } from '../../apps/cli/src/local/servers/free-port';
import { getPostgresRequirement } from '../../apps/cli/src/local/servers/postgres-program';
import { startServerProcess } from '../../apps/cli/src/local/servers/server-process';
import { search } from './servers';

const PACKAGE = 'pgbouncer';

const wanted: ProgramRequirement = {
  title: 'PgBouncer',
  setting: 'PATH',
  executables: ['pgbouncer'],
  companions: [],
  minMajor: 1,
  // Like PostgreSQL, it refuses to run as root.
  account: getPostgresRequirement(undefined).account,
  usualFolders: (root) => [join(root, 'usr/sbin')],
  packages: { apt: PACKAGE, brew: PACKAGE, dnf: PACKAGE, apk: PACKAGE, pacman: PACKAGE },
};

/** A session is wiped after each transaction, so whatever depends on one fails at once. */
const configuration = (server: URL, port: number) => `
[databases]
* = host=${server.hostname} port=${server.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_reset_query_always = 1
`;

/** PgBouncer in transaction mode, in front of every database of the tests' PostgreSQL. */
export async function startPgBouncer() {
  const program = await findProgram(wanted, search);
  const url = new URL(String(process.env.HOLDPOINT_TEST_POSTGRES));
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'holdpoint-pgbouncer-'));
  if (wanted.account) chownSync(folder, wanted.account.uid, wanted.account.gid);
  writeFileSync(join(folder, 'users.txt'), `"${url.username}" "${url.password}"\n`);
  writeFileSync(join(folder, 'pgbouncer.ini'), configuration(url, port));

  const options = { ...wanted.account, cwd: folder, env: program.variables, detached: true };
  const launch = () => spawn(program.path, ['pgbouncer.ini'], options);
  const start = () =>
    startServerProcess(wanted.title, join(folder, 'process.json'), launch, /process up/);
  let server = await start();
  const kill = async () => {
    process.kill(server.pid, 'SIGKILL');
    await server.exited;
  };

  url.port = String(port);
  return {
    url: url.href,
    async restart() {
      await kill();
      server = await start();
    },
    async remove() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
