import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadMachine } from '@holdpoint/config';
import { identify, isRunning } from '../../apps/cli/src/local/process-identity';
import { startPostgres } from '../../apps/cli/src/local/servers/postgres';
import { startRedis } from '../../apps/cli/src/local/servers/redis';

const search = { machine: loadMachine(), report: () => undefined };
let folder: string;

beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'holdpoint-servers-'))));
afterEach(() => rmSync(folder, { recursive: true }));

test('a server that an earlier start left running is stopped first', async () => {
  const leftover = identify((await startRedis(folder, search)).pid);

  const server = await startRedis(folder, search);
  const survived = isRunning(leftover);
  await server.stop();

  expect(survived).toBe(false);
});

test('a process that merely has the pid of an earlier server is left alone', async () => {
  const bystander = await startRedis(join(folder, 'other'), search);
  writeFileSync(join(folder, 'process.json'), JSON.stringify({ pid: bystander.pid, started: '1' }));

  await (await startRedis(folder, search)).stop();
  const survived = isRunning(identify(bystander.pid));
  await bystander.stop();

  expect(survived).toBe(true);
});

test('data is never opened by another major version, and the error says what to install', async () => {
  mkdirSync(join(folder, 'cluster/data'), { recursive: true });
  writeFileSync(join(folder, 'cluster/data/PG_VERSION'), '99\n');
  writeFileSync(join(folder, 'brew'), '');
  const machine = { ...search.machine, searchPath: [folder] };

  await expect(startPostgres(folder, { ...search, machine })).rejects.toThrow(
    'PostgreSQL 99, which made the existing data, was not found. ' +
      'Set DATABASE_URL, or install it: brew install postgresql@99',
  );
});
