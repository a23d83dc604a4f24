import { waitFor } from '../../support/wait-for';
import { SCENE_TIMEOUT_MS, startScene } from './scene';

jest.setTimeout(SCENE_TIMEOUT_MS);

let scene, stack;

beforeAll(async () => {
  scene = await startScene();
  stack = scene.stack;
});

afterAll(() => scene?.stop());

// Leases are long here, so a run can only reach the next worker by being handed back.
describe('on SIGTERM', () => {
  let calling, streaming, overdue, latecomer;

  test('a worker lets calls finish, drops streams, hands its runs back and exits 0', async () => {
    const worker = await stack.startWorker();
    calling = await scene.startAndStop({ steps: [['write'], ['read']], stopAt: ['write'] });
    streaming = await scene.startAndStop({ stopAt: ['stream'] });

    worker.kill('SIGTERM');
    await streaming.until('PENDING');
    await waitFor(() => streaming.requests()[0].abandoned);
    latecomer = await scene.start();
    expect(await calling.get()).toMatchObject({ status: 'RUNNING' });
    calling.release();

    expect(await worker.exited).toMatchObject({ code: 0 });
    expect(await calling.get()).toMatchObject({
      status: 'PENDING',
      stepCount: 1,
      toolCalls: [{ status: 'SUCCEEDED' }],
    });
    expect(await latecomer.get()).toMatchObject({ status: 'PENDING', stepCount: 0 });
    expect(await stack.sql('SELECT id FROM workers')).toEqual([]);
  });

  test('the next worker goes on from there, and itself exits 0 past the drain time', async () => {
    streaming.release();
    const worker = await stack.startWorker({ HOLDPOINT_DRAIN_MS: '200' });
    for (const run of [calling, streaming, latecomer]) {
      expect(await run.until('COMPLETED')).toMatchObject({ text: 'Done.' });
    }
    expect(calling.keys('write')).toHaveLength(1);

    overdue = await scene.startAndStop({ steps: [['write']], stopAt: ['write'] });
    worker.kill('SIGTERM');
    expect(await worker.exited).toMatchObject({ code: 0 });
    expect(await overdue.row()).toMatchObject({ status: 'PENDING', crash_count: 0 });
  });

  test('a write that outlasted the drain is in doubt, and a drain needs no Redis', async () => {
    const worker = await stack.startWorker();
    const { pendingApprovals } = await overdue.until('AWAITING_APPROVAL');
    expect(pendingApprovals).toMatchObject([{ kind: 'IN_DOUBT' }]);
    expect(overdue.keys('write')).toHaveLength(1);

    const cutOff = await scene.startAndStop({ steps: [['write']], stopAt: ['write'] });
    const witness = await scene.startAndStop({ stopAt: ['stream'] });
    await stack.redis.stop();
    worker.kill('SIGTERM');
    await witness.until('PENDING');
    cutOff.release();

    expect(await worker.exited).toMatchObject({ code: 0 });
    expect(await cutOff.get()).toMatchObject({
      status: 'PENDING',
      toolCalls: [{ status: 'SUCCEEDED' }],
    });
  });
});
