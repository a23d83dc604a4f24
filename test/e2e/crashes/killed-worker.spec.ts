import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../support/wait-for';
import { SCENE_TIMEOUT_MS, SHORT_LEASE, startScene } from './scene';

jest.setTimeout(SCENE_TIMEOUT_MS);

const POISON = `
  import { existsSync } from 'node:fs';
  export const poison = () => {
    if (existsSync('armed')) process.kill(process.pid, 'SIGKILL');
    return 'harmless';
  };`;

let scene;

beforeAll(async () => {
  scene = await startScene({ functions: { poison: POISON } });
});

afterAll(() => scene?.stop());

describe('a worker that is killed in the middle of its runs', () => {
  let slow, approved, denied, repeatable, streaming, successor;

  beforeAll(async () => {
    const worker = await scene.stack.startWorker(SHORT_LEASE);
    slow = await scene.startAndStop({ steps: [['read', 'write']], stopAt: ['read', 'write'] });
    [approved, denied, repeatable, streaming] = await Promise.all([
      scene.startAndStop({ steps: [['write']], stopAt: ['write'] }),
      scene.startAndStop({ steps: [['write']], stopAt: ['write'] }),
      scene.startAndStop({ steps: [['read', 'idempotent']], stopAt: ['read', 'idempotent'] }),
      scene.startAndStop({ steps: [['read'], ['write']], stopAt: ['stream'] }),
    ]);
    await scene.leasesPass(3);
    slow.release();
    await slow.until('COMPLETED');

    worker.kill('SIGKILL');
    await worker.exited;
    for (const run of [approved, denied, repeatable, streaming]) run.release();
    successor = await scene.stack.startWorker();
  });

  afterAll(() => {
    successor?.kill('SIGKILL');
    return successor?.exited;
  });

  test('while it lived, a tool that took several leases to answer was called once', async () => {
    expect(slow.keys('read')).toHaveLength(1);
    expect(slow.keys('write')).toHaveLength(1);
    expect(await slow.row()).toMatchObject({ epoch: 1 });
  });

  test('a write in flight is sent again only after approval, and with the same key', async () => {
    const held = await approved.until('AWAITING_APPROVAL');
    expect(held.pendingApprovals).toMatchObject([{ kind: 'IN_DOUBT', toolName: 'write' }]);
    expect(approved.keys('write')).toEqual([expect.any(String)]);
    const [key] = approved.keys('write');

    await scene.runs.approve(held);
    await approved.until('COMPLETED');
    expect(approved.keys('write')).toEqual([key, key]);
    expect(approved.resultsSeenByModel()).toEqual([expect.stringContaining('write done')]);
  });

  test('a write in doubt that is denied stays unsent, and the model hears it is unknown', async () => {
    const [{ toolCallId }] = (await denied.until('AWAITING_APPROVAL')).pendingApprovals;
    await scene.runs.decide(denied.id, [{ toolCallId, approved: false }]);

    expect((await denied.until('COMPLETED')).toolCalls).toMatchObject([{ status: 'IN_DOUBT' }]);
    expect(denied.keys('write')).toHaveLength(1);
    expect(denied.resultsSeenByModel()).toEqual([expect.stringMatching(/unknown|nobody knows/i)]);
  });

  test.each(['read', 'idempotent'])(
    'a call in flight whose effect is %s is repeated unasked, with the same key',
    async (tool) => {
      await repeatable.until('COMPLETED');
      const [key] = repeatable.keys(tool);
      expect(key).toEqual(expect.any(String));
      expect(repeatable.keys(tool)).toEqual([key, key]);
    },
  );

  test('only the answer that was streaming is asked for again', async () => {
    expect(await streaming.until('COMPLETED')).toMatchObject({ text: 'Done.', stepCount: 3 });
    expect(streaming.requests().map(({ step }) => step)).toEqual([0, 1, 2, 2]);
    expect(streaming.keys('read')).toHaveLength(1);
    expect(streaming.keys('write')).toHaveLength(1);
  });
});

test('a tool that kills five workers fails its run, and a retry clears the count', async () => {
  const { stack } = scene;
  const armed = join(stack.agentsDir, '../armed');
  writeFileSync(armed, '');
  const run = await scene.start({ agent: 'poison', steps: [['poison']] });

  let [deaths, isAlive] = [0, false];
  const startWorker = () => {
    const worker = stack.spawn(['worker'], { env: { HOLDPOINT_LEASE_MS: '500' } });
    void worker.exited.then(() => ([deaths, isAlive] = [deaths + 1, false]));
    isAlive = true;
  };
  await waitFor(
    async () => {
      if (!isAlive) startWorker();
      // Skips the growing delay between crashes.
      await stack.sql('UPDATE runs SET due_at = now() WHERE due_at > now()');
      return deaths > 5 || (await run.get()).status === 'FAILED';
    },
    { timeoutMs: 170_000, intervalMs: 100 },
  );
  expect(deaths).toBe(5);
  expect(await run.get()).toMatchObject({ errorCode: 'crash_loop' });

  rmSync(armed);
  await scene.runs.retry(run.id);
  await run.until('COMPLETED');
  expect(run.resultsSeenByModel()).toEqual([expect.stringContaining('harmless')]);
});
