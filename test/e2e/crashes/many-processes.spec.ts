import { serveOnLoopback } from '../../support/loopback-server';
import { runsOf } from '../../support/runs';
import { postGraphql } from '../../support/stack';
import { waitFor } from '../../support/wait-for';
import { SCENE_TIMEOUT_MS, startScene } from './scene';

jest.setTimeout(SCENE_TIMEOUT_MS);

const REPORT = `
  if (process.env.LACKS_PACKAGE) throw new Error('Cannot find package "spreadsheets"');
  export const report = () => 'reported';`;

let scene, stack, able, lacking, healthUrl;

beforeAll(async () => {
  scene = await startScene({ apis: 2, functions: { report: REPORT } });
  stack = scene.stack;
  const placeholder = await serveOnLoopback(async () => undefined);
  await placeholder.close();
  healthUrl = `${placeholder.url}/health`;
  [able, lacking] = await Promise.all([
    stack.startWorker({ HOLDPOINT_WORKER_PORT: new URL(healthUrl).port }),
    stack.startWorker({ LACKS_PACKAGE: 'yes' }),
  ]);
});

afterEach(() => [able, lacking].forEach((worker) => worker?.kill('SIGCONT')));
afterAll(() => scene?.stop());

const handedBack = (run) =>
  waitFor(async () => {
    const row = await run.row();
    return row.epoch > 0 && row.status !== 'RUNNING' && row;
  });

test('a worker answers /health, and serves no API', async () => {
  const health = await fetch(healthUrl);
  expect([health.status, await health.json()]).toEqual([200, { status: 'ok' }]);
  expect((await fetch(new URL('/graphql', healthUrl))).status).toBe(404);
});

test('two APIs and two workers make each call of a burst once', async () => {
  const { member } = scene;
  const apis = stack.apis.map(({ url }) =>
    runsOf({ ...member, graphql: (query, input) => postGraphql(url, member.token, query, input) }),
  );
  const burst = await Promise.all(
    Array.from({ length: 60 }, (_, index) =>
      scene.start({ steps: [['read', 'write'], ['guarded']] }, apis[index % 2]),
    ),
  );
  for (const run of burst) {
    const held = await run.until('AWAITING_APPROVAL');
    const outcomes = await Promise.allSettled(apis.map((api) => api.approve(held)));
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  }

  for (const run of burst) {
    await run.until('COMPLETED');
    expect(['read', 'write', 'guarded'].map((tool) => run.keys(tool).length)).toEqual([1, 1, 1]);
    expect(run.requests()).toHaveLength(3);
  }
});

test('a worker that lacks a module logs why, and hands the run to one that has it', async () => {
  able.kill('SIGSTOP');
  const run = await scene.start({ agent: 'report', steps: [['report']] });
  expect(await handedBack(run)).toMatchObject({ status: 'PENDING', head_number: 1 });

  able.kill('SIGCONT');
  await run.until('COMPLETED');
  expect(run.resultsSeenByModel()).toEqual([expect.stringContaining('reported')]);
  expect(lacking.output().match(/^.*spreadsheets/gm)).toHaveLength(1);
});

test('no process starts with a mistyped secret key, and doctor names it', async () => {
  const env = { HOLDPOINT_SECRET_KEY: 'b'.repeat(64) };
  const endings = await Promise.all(
    ['api', 'worker', 'doctor'].map((name) => stack.cli([name], { env })),
  );
  for (const { code, stdout, stderr } of endings) {
    expect([code, stdout + stderr]).toEqual([
      1,
      expect.stringContaining('HOLDPOINT_SECRET_KEY is not the key'),
    ]);
  }
});

test('a worker with another secret key hands the run, untouched, to one with the right key', async () => {
  // With no run to go by, it starts.
  await stack.sql('DELETE FROM checkpoints; DELETE FROM runs');
  lacking.kill('SIGTERM');
  const [stranger] = await Promise.all([
    stack.startWorker({ HOLDPOINT_SECRET_KEY: 'b'.repeat(64) }),
    lacking.exited,
  ]);
  able.kill('SIGSTOP');
  const run = await scene.start({ steps: [['write']] });
  expect(await handedBack(run)).toMatchObject({ status: 'PENDING', head_number: 1 });
  await waitFor(() => stranger.output().includes('another HOLDPOINT_SECRET_KEY'));

  able.kill('SIGCONT');
  await run.until('COMPLETED');
  expect(run.keys('write')).toHaveLength(1);
});
