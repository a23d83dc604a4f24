export const AGENT_FILE = 'refunds.agent.ts';
export const TEST_FILE = 'refunds.test.mjs';

const AGENT = `import { defineAgent } from 'holdpoint';

export default defineAgent({
  name: 'refunds',
  prompt: 'You refund orders. People review large refunds, so do not ask for confirmation.',
  suggestions: ['Refund 500 on order A-1001', 'Refund 20 on order A-1002'],
  // Plays refunds.demo.yaml. For a model, write { model: 'openai/gpt-5' } and set OPENAI_API_KEY.
  executor: { backend: 'demo' },
  tools: {
    // A tool() of the AI SDK can stand here too, unchanged.
    refund: {
      type: 'function',
      module: 'refunds.tools.ts',
      description: 'Pay money back on an order',
      parameters: {
        type: 'object',
        properties: { order: { type: 'string' }, amount: { type: 'number', exclusiveMinimum: 0 } },
        required: ['order', 'amount'],
      },
      approval: {
        when: 'args.amount >= 100',
        reason: 'Refund {{args.amount}} dollars on order {{args.order}}',
      },
    },
  },
});
`;

const TOOLS = `export async function refund({ order, amount }: { order: string; amount: number }) {
  // Call your payment provider here.
  return { order, refunded: amount };
}
`;

const DEMO = String.raw`# What the demo backend says and calls in place of a model.
scenes:
  - match: '\brefund\b(?: \$?(?<amount>\d+(?:\.\d+)?))?(?:.*\border (?<order>[\w-]+))?'
    defaults: { amount: '500', order: A-1001 }
    steps:
      - say: I will ask for that refund.
        call: refund
        args: { order: '{{match.order}}', amount: '{{match.amount}}' }
        on_error: 'No refund was made. {{result}}'
      - say: I refunded {{result.refunded}} dollars on order {{result.order}}.
fallback: Try "Refund 500 on order A-1001".
`;

const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crashEverywhere, runAgent } from 'holdpoint/testing';

const agent = new URL('${AGENT_FILE}', import.meta.url);

const refundOf = (amount) => ({
  message: 'Refund order A-1001',
  model: [{ call: 'refund', args: { order: 'A-1001', amount } }, { say: 'Refunded.' }],
});

test('a refund of 20 goes through', async () => {
  const run = await runAgent(agent, refundOf(20));
  assert.equal(run.toolCalls[0].status, 'SUCCEEDED');
});

test('a refund of 500 waits for a person', async () => {
  const run = await runAgent(agent, refundOf(500));
  assert.equal(run.status, 'AWAITING_APPROVAL');

  await run.approve();
  assert.deepEqual(run.toolCalls[0].result, { order: 'A-1001', refunded: 500 });
});

test('no crash makes it pay twice', () =>
  crashEverywhere(async (crash) => {
    let payments = 0;
    const tools = { refund: () => (payments += 1) };
    const run = await runAgent(agent, { ...refundOf(500), tools, crash });
    await run.approve();
    // A call that may have been sent is held again, and a person says whether it was.
    if (run.holds[0]?.kind === 'IN_DOUBT') await run.approve(payments ? { result: {} } : {});
    assert.equal(payments, 1);
  }));
`;

export const STARTER_FILES = {
  [AGENT_FILE]: AGENT,
  'refunds.tools.ts': TOOLS,
  'refunds.demo.yaml': DEMO,
  [TEST_FILE]: TEST,
};

export const ENV_FILE = `# What \`holdpoint up\` serves when it is given no path: a file, or a folder of agents.
HOLDPOINT_AGENTS=${AGENT_FILE}
`;
