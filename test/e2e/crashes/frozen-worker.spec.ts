import { waitFor } from '../../support/wait-for';
import { interceptCommit } from './intercept-commit';
import { SCENE_TIMEOUT_MS, SHORT_LEASE, startScene } from './scene';

jest.setTimeout(SCENE_TIMEOUT_MS);

let scene, resting, contested, overtaken, unsent, finished;
let headOfOvertaken, headOfFinished;

const statusesOf = async (run) => (await run.get()).toolCalls.map(({ status }) => status);

// One worker freezes with five runs, each at another point. It thaws after they were all taken over.
beforeAll(async () => {
  scene = await startScene();
  const frozen = await scene.stack.startWorker(SHORT_LEASE);
  [resting, contested, overtaken, unsent, finished] = await Promise.all([
    scene.startAndStop({ steps: [['write']], stopAt: ['write'] }),
    scene.startAndStop({ steps: [['write', 'read']], stopAt: ['write', 'read'] }),
    scene.startAndStop({ steps: [['write']], stopAt: ['model'] }),
    scene.startAndStop({ steps: [['write']], stopAt: ['model'] }),
    scene.startAndStop({ stopAt: ['stream'] }),
  ]);
  await interceptCommit(scene, unsent, () => frozen.kill('SIGSTOP'));
  finished.release();

  await scene.stack.startWorker();
  await Promise.all([
    resting.until('AWAITING_APPROVAL'),
    contested.reached('read', 2),
    overtaken.reached('model', 2),
    unsent.until('AWAITING_APPROVAL'),
    finished.until('COMPLETED'),
  ]);
  headOfOvertaken = (await overtaken.row()).head_number;
  headOfFinished = (await finished.row()).head_number;

  overtaken.gate('model').letFirstThrough();
  resting.release();
  contested.gate('write').open();
  contested.gate('read').letFirstThrough();
  frozen.kill('SIGCONT');
  await waitFor(async () => (await statusesOf(contested)).includes('SUCCEEDED'));
  // Once it has exited, it has done all that it was ever going to do.
  frozen.kill('SIGTERM');
  await frozen.exited;
});

afterAll(() => scene?.stop());

test('its late result settles the doubt, and the run goes on with nobody asked', async () => {
  expect((await resting.until('COMPLETED')).toolCalls).toMatchObject([{ status: 'SUCCEEDED' }]);
  expect(resting.keys('write')).toHaveLength(1);
  expect(resting.resultsSeenByModel()).toEqual([expect.stringContaining('write done')]);
});

test('its late result also reaches a new owner that is running the run', async () => {
  expect(await contested.row()).toMatchObject({ status: 'RUNNING' });
  const { epoch } = await contested.row();
  contested.release();

  await contested.until('COMPLETED');
  expect(await contested.row()).toMatchObject({ epoch });
  expect(contested.keys('write')).toHaveLength(1);
  expect(contested.resultsSeenByModel()).toEqual([
    expect.stringContaining('write done'),
    expect.stringContaining('read done'),
  ]);
});

test('it neither records nor acts on an answer that the model gave it meanwhile', async () => {
  expect(await overtaken.row()).toMatchObject({ status: 'RUNNING', head_number: headOfOvertaken });
  expect(overtaken.keys('write')).toEqual([]);

  overtaken.release();
  expect(await overtaken.until('COMPLETED')).toMatchObject({ stepCount: 2 });
  expect(overtaken.keys('write')).toHaveLength(1);
});

test('it does not send a call that it recorded just before it froze, and says so', async () => {
  const { toolCalls } = await unsent.until('COMPLETED');
  expect(unsent.keys('write')).toEqual([]);
  expect(toolCalls).toMatchObject([{ status: 'FAILED', error: { code: 'not_sent' } }]);
});

test('it adds nothing to a run that another worker finished', async () => {
  expect(await finished.row()).toMatchObject({ head_number: headOfFinished, step_count: 1 });
});
