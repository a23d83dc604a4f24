import { waitFor } from '../../support/wait-for';
import { SCENE_TIMEOUT_MS, SHORT_LEASE, startScene } from './scene';

jest.setTimeout(SCENE_TIMEOUT_MS);

const POISON = `export const poison = () => process.kill(process.pid, 'SIGKILL');`;

let scene;

beforeAll(async () => {
  scene = await startScene({ functions: { poison: POISON } });
});

afterAll(() => scene?.stop());

test('a tool that kills its workers does not fail a slow run that lost them all with it', async () => {
  const { stack } = scene;
  const first = await stack.startWorker(SHORT_LEASE);
  const neighbour = await scene.startAndStop({ steps: [['read']], stopAt: ['read'] });
  const killer = await scene.start({ agent: 'poison', steps: [['poison']] });
  await first.exited;
  // Makes that the fourth loss of each, and lets the neighbour come back first.
  const comeBack = `
    UPDATE runs SET status = 'PENDING', worker_id = NULL, epoch = 10, crash_count = 4, due_at = $2
    WHERE id = $1`;
  await stack.sql(comeBack, [neighbour.id, '-infinity']);
  await stack.sql(comeBack, [killer.id, 'infinity']);

  const second = await stack.startWorker(SHORT_LEASE);
  await neighbour.reached('read', 2);
  await stack.sql(comeBack, [killer.id, 'now']);
  await waitFor(async () => {
    const { epoch, status } = await killer.row();
    return epoch > 10 && status === 'PENDING';
  });
  neighbour.release();
  await second.exited;

  await stack.startWorker(SHORT_LEASE);
  expect(await killer.until('FAILED')).toMatchObject({ errorCode: 'crash_loop' });
  await neighbour.until('COMPLETED');
  expect(neighbour.keys('read')).toHaveLength(2);
});
