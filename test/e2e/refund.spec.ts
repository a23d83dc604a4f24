import { agentFile } from '../support/agent-file';
import { startModelServer } from '../support/model-server';
import { runsOf } from '../support/runs';
import { startStack } from '../support/stack';
import { startToolServer } from '../support/tool-server';

let model, tools, stack;

beforeAll(async () => {
  model = await startModelServer(({ step }) =>
    step === 0 ? { calls: [{ name: 'refund', arguments: { amount: 40 } }] } : { text: 'Refunded.' },
  );
  tools = await startToolServer({ refund: () => ({ refunded: true }) });
  const refunds = agentFile('refunds', { model, tools }, { refund: { approval: 'required' } });
  stack = await startStack({ agents: { 'refunds.json': refunds } });
});

afterAll(() => Promise.all([stack?.stop(), model.close(), tools.close()]));

test('a held refund outlives its worker, and is made exactly once by another', async () => {
  const runs = runsOf(await stack.addMember());
  const { id } = await runs.start('refunds', 'Refund my order');
  const held = await runs.until(id, 'AWAITING_APPROVAL');
  expect(held.pendingApprovals).toMatchObject([{ toolName: 'refund', arguments: { amount: 40 } }]);
  expect(tools.calls).toHaveLength(0);

  const [worker] = stack.workers;
  worker.kill('SIGKILL');
  await worker.exited;
  expect(await runs.approve(held)).toMatchObject({ status: 'PENDING', pendingApprovals: [] });
  await stack.startWorker();

  expect(await runs.until(id, 'COMPLETED')).toMatchObject({ text: 'Refunded.', stepCount: 2 });
  expect(tools.calls.map(({ body }) => body)).toEqual([{ amount: 40 }]);
  expect(model.requests).toHaveLength(2);
  expect(stack.output()).not.toContain('MaxListenersExceededWarning');
});
