import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { identify, isRunning } from '../../apps/cli/src/local/process-identity';
import { serveOnLoopback } from '../support/loopback-server';
import { type Holdpoint, runHoldpoint, spawnHoldpoint, urlIn } from '../support/processes';
import { waitFor } from '../support/wait-for';

jest.setTimeout(120_000);

// As root, this folder's mode of 0700 also shuts out the account that PostgreSQL runs as.
const folder = mkdtempSync(join(tmpdir(), 'holdpoint-up-'));
const dataDir = join(folder, 'data');
const ledger = join(folder, 'ledger.jsonl');
const env = { HOLDPOINT_DATA_DIR: dataDir, REFUNDS_LEDGER: ledger };
const examples = join(__dirname, '../../examples/agents');
const spawned: Holdpoint[] = [];

const cli = (...args: string[]) => runHoldpoint(args, { env });
const readJson = (path: string) => JSON.parse(readFileSync(join(dataDir, path), 'utf8'));
const pidsIn = (text: string) => [...text.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));

async function startUp(...flags: string[]) {
  const up = spawnHoldpoint(['up', examples, '--port=0', '--backend=demo', ...flags], { env });
  spawned.push(up);
  const url = urlIn(await up.ready());
  await waitFor(() => up.output().includes('Ctrl-C'));
  return { ...up, url, apps: pidsIn(up.output()).map(identify) };
}

function localServers() {
  return ['postgresql', 'redis'].map((name) => readJson(`${name}/process.json`));
}

afterAll(async () => {
  for (const up of spawned) up.kill();
  await Promise.all(spawned.map(({ exited }) => exited));
  rmSync(folder, { recursive: true });
});

describe('holdpoint up, over one data folder', () => {
  let up: Awaited<ReturnType<typeof startUp>>;
  let runId: string;
  let token: string;

  beforeAll(async () => {
    up = await startUp('--workers=1');
    token = readJson('server.json').token;
    const held = await cli('run', 'refunds', 'Refund order A-1001', '--json');
    runId = JSON.parse(held.stdout).id;
  });

  test('keeps its token from other users and out of its output', () => {
    expect(statSync(join(dataDir, 'server.json')).mode & 0o777).toBe(0o600);
    expect(up.output()).not.toContain(token);
  });

  test('lets other commands find its database', async () => {
    expect(await cli('migrate', '--json')).toMatchObject({ code: 0, stdout: '{"applied":[]}\n' });
  });

  test('lets doctor check the agents and the backend that it was given', async () => {
    const { stdout } = await cli('doctor');

    expect(stdout).toContain('Agent refunds plays its demo script');
  });

  test('refuses a second start, and names the first', async () => {
    const second = await cli('up', '--port=0');

    expect(second.code).toBe(1);
    expect(second.stderr).toContain(`Another \`holdpoint up\` (pid ${up.pid})`);
  });

  test('replaces a killed worker and a killed Redis', async () => {
    const killed = [up.apps[1].pid, readJson('redis/process.json').pid];
    for (const pid of killed) process.kill(pid, 'SIGKILL');

    for (const pid of killed) {
      const line = await waitFor(() => new RegExp(`\\(pid ${pid}\\) ended.*`).exec(up.output()));
      up.apps.push(identify(pidsIn(line[0])[1]));
    }
    expect((await cli('run', 'refunds', 'What about A-1003?')).code).toBe(0);
  });

  test('leaves no process behind when it is killed', async () => {
    const children = [...up.apps, ...localServers()].filter(isRunning);
    expect(children.length).toBeGreaterThanOrEqual(4);

    up.kill('SIGKILL');

    await waitFor(() => !children.some(isRunning));
    expect((await cli('migrate')).stderr).toContain('no `holdpoint up` is running');
  });

  test('comes back with the same token, and finishes the run that waited', async () => {
    up = await startUp('--workers=1');

    expect(readJson('server.json').token).toBe(token);
    expect((await cli('approve', runId)).code).toBe(0);
    const refunds = await waitFor(() => readFileSync(ledger, 'utf8').trim());
    expect(refunds.split('\n')).toHaveLength(1);
  });

  test('an ephemeral start beside it neither hides it nor leaves data', async () => {
    const other = await startUp('--ephemeral', '--workers=0');
    const [, otherDir] = /HOLDPOINT_DATA_DIR='(.+)'/.exec(other.output()) ?? [];
    expect(JSON.parse(readFileSync(join(otherDir, 'server.json'), 'utf8')).url).toBe(other.url);

    other.kill();
    await other.exited;

    expect(() => statSync(otherDir)).toThrow('ENOENT');
    expect(readJson('server.json').url).toBe(up.url);
  });

  test('has stopped every process by the time that Ctrl-C ends it', async () => {
    const children = [...up.apps, ...localServers()];
    expect(children.filter(isRunning)).toHaveLength(4);

    up.kill('SIGINT');

    expect((await up.exited).code).toBe(0);
    expect(children.filter(isRunning)).toEqual([]);
  });
});

test('a busy port is refused before anything starts', async () => {
  const server = await serveOnLoopback((_, response) => void response.end());
  const { port } = new URL(server.url);

  const { code, stderr } = await cli('up', '--ephemeral', '--port', port);
  await server.close();

  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`^holdpoint: Port ${port} is in use.*\n$`));
});

test.each(['--port=http', '--workers=-1', '--backend=none', 'no-such-folder'])(
  '`up %s` is wrong usage',
  async (argument) => {
    expect((await cli('up', argument)).code).toBe(2);
  },
);
