import { symlinkSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startModelServer } from '../support/model-server';
import { runsOf } from '../support/runs';
import { startStack } from '../support/stack';

let model, stack;

const TOOLS = `import { tool } from 'ai';
import { z } from 'zod/v3';
import shop from './shop.json';
export const refund = tool({
  inputSchema: z.object({ amount: z.number().transform((euros) => euros * 100) }),
  needsApproval: async ({ amount }) => amount > 10_000,
  execute: async ({ amount }) => shop.name + ' refunded ' + amount,
});`;

const agentSource = () => `import { defineAgent } from 'holdpoint';
import { refund } from '@/tools';
export default defineAgent({
  name: 'refunds',
  executor: ${JSON.stringify(model.executor('openai-chat'))},
  tools: { refund },
  hooks: { modifyOutput: ({ text }) => ({ text: text + '.' }) },
});`;

beforeAll(async () => {
  model = await startModelServer(({ userMessage, results }) =>
    results.length > 0
      ? { text: results[0] }
      : { calls: [{ name: 'refund', arguments: { amount: Number(userMessage) } }] },
  );
  const agents = {
    'refunds.agent.ts': agentSource(),
    'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
    'lib/tools.ts': TOOLS,
    'lib/shop.json': '{ "name": "Old" }',
  };
  stack = await startStack({ agents, apis: 0, workers: 0 });
  // The project has the AI SDK and zod, and no holdpoint.
  mkdirSync(join(stack.agentsDir, 'node_modules'));
  for (const name of ['ai', 'zod']) {
    const installed = dirname(require.resolve(`${name}/package.json`));
    symlinkSync(installed, join(stack.agentsDir, 'node_modules', name));
  }
  await Promise.all([stack.startApi(), stack.startWorker()]);
});

afterAll(() => Promise.all([stack?.stop(), model?.close()]));

test("an AI SDK tool's call is held, and runs as approved on a worker with edited code", async () => {
  const runs = runsOf(await stack.addMember());
  const [small, large] = await Promise.all(['5', '500'].map((sum) => runs.start('refunds', sum)));
  expect((await runs.until(small.id, 'COMPLETED')).text).toBe('Old refunded 500.');
  const held = await runs.until(large.id, 'AWAITING_APPROVAL');
  expect(held.pendingApprovals).toMatchObject([{ arguments: { amount: 50_000 } }]);

  const [worker] = stack.workers;
  worker.kill('SIGKILL');
  await worker.exited;
  writeFileSync(join(stack.agentsDir, 'lib/shop.json'), '{ "name": "New" }');
  await stack.startWorker();
  await runs.approve(held);

  expect((await runs.until(large.id, 'COMPLETED')).text).toBe('New refunded 50000.');
  expect(await stack.sql('SELECT 1 FROM agent_versions')).toHaveLength(2);
});

test('validate gives the file its .env, and ends although the file leaves a timer running', async () => {
  const cwd = dirname(stack.agentsDir);
  const source = 'setInterval(() => {}, 1000);\nexport default { name: process.env.SHOP_NAME };';
  writeFileSync(join(cwd, '.env'), 'SHOP_NAME=corner');
  writeFileSync(join(cwd, 'busy.agent.ts'), source);
  const ended = await stack.cli(['validate', 'busy.agent.ts']);
  expect(ended).toMatchObject({ code: 0, stdout: expect.stringContaining('corner:') });
});
