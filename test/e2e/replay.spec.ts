import { agentFile } from '../support/agent-file';
import { signatureOf } from '../support/any-wire';
import { MODEL_APIS, startModelServer } from '../support/model-server';
import { runsOf } from '../support/runs';
import { startStack } from '../support/stack';
import { startToolServer } from '../support/tool-server';

const THOUGHT = 'Refund it?\n"Yes" \\ \0 € 😀';
const AFTERTHOUGHT = 'That worked.';
const ARGS = { zone: 'b', amount: 40 };

/** The model's first answer, with its keys in the order in which the model server wrote them. */
const FIRST_ANSWER = {
  'openai-chat': {
    role: 'assistant',
    content: null,
    reasoning_content: THOUGHT,
    tool_calls: [
      { id: 'a', type: 'function', function: { name: 'refund', arguments: JSON.stringify(ARGS) } },
    ],
  },
  'openai-responses': {
    id: 'rs_1',
    type: 'reasoning',
    summary: [{ type: 'summary_text', text: THOUGHT }],
    encrypted_content: signatureOf(THOUGHT),
  },
  anthropic: [
    { type: 'thinking', thinking: THOUGHT, signature: signatureOf(THOUGHT) },
    { type: 'tool_use', id: 'a', name: 'refund', input: ARGS },
  ],
  google: [
    { text: THOUGHT, thought: true },
    {
      functionCall: { id: 'a', name: 'refund', args: ARGS },
      thoughtSignature: signatureOf('refund'),
    },
  ],
};

let model, tools, stack, runs;
const held = {};
const requestsOf = (api) => model.requests.filter((request) => request.api === api);

beforeAll(async () => {
  model = await startModelServer(({ userMessage, step }) =>
    userMessage === 'Refund' && step === 0
      ? { reasoning: THOUGHT, calls: [{ id: 'a', name: 'refund', arguments: ARGS }] }
      : { reasoning: AFTERTHOUGHT, text: 'Done.' },
  );
  tools = await startToolServer({ refund: () => 'refunded' });
  const refund = { approval: 'required' };
  const agents = MODEL_APIS.map((api) => [
    `${api}.json`,
    agentFile(api, { model, tools }, { refund }, { executor: { api } }),
  ]);
  stack = await startStack({ workers: 0, agents: Object.fromEntries(agents) });
  runs = runsOf(await stack.addMember());

  const first = await stack.startWorker();
  for (const api of MODEL_APIS) {
    held[api] = await runs.until((await runs.start(api, 'Refund')).id, 'AWAITING_APPROVAL');
  }
  first.kill('SIGKILL');
  await first.exited;
  await stack.startWorker();
}, 240_000);
afterAll(() => Promise.all([stack?.stop(), model.close(), tools.close()]));

it.each(MODEL_APIS)(
  'on %s, another worker sends reasoning back byte for byte, after a hold and in a later turn',
  async (api) => {
    const { id, conversationId } = held[api];
    await runs.approve(held[api]);
    await runs.until(id, 'COMPLETED');
    await runs.until((await runs.start(api, 'Thanks', { conversationId })).id, 'COMPLETED');

    const sent = requestsOf(api).map(({ raw }) => raw.slice(0, -']}'.length));
    expect(sent).toHaveLength(3);
    const [beforeHold, afterHold, laterTurn] = sent;
    expect(afterHold).toContain(JSON.stringify(FIRST_ANSWER[api]));
    expect(afterHold.slice(0, beforeHold.length)).toBe(beforeHold);
    expect(laterTurn.slice(0, afterHold.length)).toBe(afterHold);
    expect(laterTurn.includes(signatureOf(AFTERTHOUGHT))).toBe(api !== 'openai-chat');
  },
);
