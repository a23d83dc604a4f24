import { answeringAgent, MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { HOOK_NAMES } from '../agent/hook-module';
import { EventProjector } from '../events/event-projector';
import { toTranscript } from '../events/transcript';
import { getLatestText, listToolCalls } from '../state/views';

const PAY = { id: 'pay', name: 'pay', arguments: '{"amount":5}' };

function paying(hooks, held: string[] = [], more = {}) {
  const call = jest.fn(async () => ({ outcome: { kind: 'succeeded', result: 'card 4242' } }));
  const tools = { pay: { call, ...more }, other: { call } };
  const agent = { ...scriptedAgent([[PAY]], tools, held), prompt: 'Help.', hooks };
  return { run: new MemoryRun(agent), call, requests: agent.requests };
}

const eventsOf = ({ entries }) => new EventProjector().push({ at: 0, entries });
const completedCalls = (run) =>
  eventsOf(run).flatMap(({ type, toolCall }) => (type === 'tool_call_completed' ? [toolCall] : []));
const shownBy = (run) =>
  JSON.stringify([eventsOf(run), toTranscript(run.state), listToolCalls(run.state)]);

const thrower = (message: string) => () => {
  throw new Error(message);
};

test('the hooks run in order, each with its arguments and the run', async () => {
  const seen = [];
  const module = Object.fromEntries(
    HOOK_NAMES.map((name) => [name, async (input) => void seen.push([name, input])]),
  );
  await paying([module]).run.activate();

  const usage = { inputTokens: 3, outputTokens: 2 };
  const paid = { toolName: 'pay', args: { amount: 5 }, result: 'card 4242' };
  expect(seen).toMatchObject([
    ['modifyInput', { instructions: 'Help.', messages: [{ role: 'user', content: 'Go' }] }],
    ['prepareStep', { stepNumber: 0, tools: [{ name: 'pay' }, { name: 'other' }] }],
    ['beforeToolCall', { toolName: 'pay', args: { amount: 5 } }],
    ['afterToolCall', paid],
    ['afterStep', { stepNumber: 0, finishReason: 'tool-calls', toolCalls: [paid], usage }],
    ['prepareStep', { stepNumber: 1, messages: [{}, {}, { role: 'tool', content: 'card 4242' }] }],
    ['afterStep', { stepNumber: 1, finishReason: 'stop', text: 'Done', toolCalls: [] }],
    ['modifyOutput', { text: 'Done' }],
  ]);
  for (const [, { run }] of seen) {
    expect(run).toMatchObject({ id: 'run', user: { email: 'member@example.com' }, context: {} });
  }
});

test('each module of a list gets what the one before it changed', async () => {
  const module = (mark) => ({
    modifyInput: ({ messages: [first] }) => ({
      messages: [{ ...first, content: first.content + mark }],
    }),
    beforeToolCall: ({ args }) => ({ args: { amount: args.amount + mark } }),
    afterToolCall: ({ result }) => ({ result: result + mark }),
    modifyOutput: ({ text }) => ({ text: text + mark }),
  });
  const { run, call, requests } = paying([module('a'), {}, module('b')]);
  await run.activate();

  expect(call.mock.calls).toMatchObject([[{ amount: '5ab' }, {}]]);
  expect(requests[1].messages).toMatchObject([{ text: 'Goab' }, {}, { content: 'card 4242ab' }]);
  expect(getLatestText(run.state)).toBe('Doneab');
});

test('an approver sees what beforeToolCall made of the arguments, and just that is sent', async () => {
  const beforeToolCall = jest.fn(({ args }) => ({ args: { amount: args.amount * 2 } }));
  const { run, call } = paying([{ beforeToolCall }], ['pay']);
  await run.activate();
  expect(run.holds).toMatchObject([{ arguments: { amount: 10 } }]);

  run.decide([{ toolCallId: 'pay', approved: true }]);
  await run.activate();
  expect(call.mock.calls).toMatchObject([[{ amount: 10 }, {}]]);
  expect(beforeToolCall).toHaveBeenCalledTimes(1);
});

test('arguments that a hook made invalid fail the run, and are not sent', async () => {
  const parse = (text) =>
    text.includes('amount')
      ? { kind: 'valid', arguments: JSON.parse(text) }
      : { kind: 'invalid', error: { code: 'invalid_arguments', message: 'No amount.' } };
  const { run, call } = paying([{ beforeToolCall: () => ({ args: {} }) }], [], { parse });

  expect(await run.activate()).toBe('FAILED');
  expect(run.state.ending.failure.message).toMatch(/beforeToolCall.*No amount/);
  expect(call).not.toHaveBeenCalled();
});

test('prepareStep can stop a run with no model call and no usage', async () => {
  const { run, requests } = paying([{ prepareStep: ({ stop }) => stop() }]);

  expect(await run.activate()).toBe('COMPLETED');
  expect(requests).toEqual([]);
  expect(run.state.usage).toEqual({ inputTokens: 0, outputTokens: 0 });
});

test('a tool that prepareStep took away is neither offered nor run, for that step only', async () => {
  const prepareStep = ({ stepNumber }) => (stepNumber === 0 ? { tools: ['other'] } : undefined);
  const { run, call, requests } = paying([{ prepareStep }]);
  await run.activate();

  expect(requests.map(({ tools }) => tools.length)).toEqual([1, 2]);
  expect(listToolCalls(run.state)).toMatchObject([{ error: { code: 'unknown_tool' } }]);
  expect(call).not.toHaveBeenCalled();
});

test("a message that a hook left alone keeps the provider's own output", async () => {
  const native = { api: 'anthropic', output: ['signed'] };
  const first = new MemoryRun(answeringAgent(() => ({ text: 'One', native })));
  await first.activate();
  const prepareStep = ({ messages }) => ({ messages: messages.slice(1) });
  const agent = answeringAgent(() => 'Two', { hooks: [{ prepareStep }] });
  await first.nextTurn(agent).activate();

  expect(agent.requests[0].messages).toMatchObject([{ text: 'One', native }, { text: 'Go' }]);
});

test.each(HOOK_NAMES.filter((name) => name !== 'onError'))(
  'a %s that throws fails the run, and a retry redoes no call',
  async (name) => {
    const module = { [name]: thrower('Broken') };
    const { run, call } = paying([module]);
    expect(await run.activate()).toBe('FAILED');
    expect(run.state.ending.failure).toEqual({
      code: 'hook_failed',
      message: `The hook ${name} failed: Broken`,
    });

    module[name] = () => undefined;
    run.add({ type: 'retried' });
    expect(await run.activate()).toBe('COMPLETED');
    expect(call).toHaveBeenCalledTimes(1);
  },
);

test('a hook that returns the wrong shape fails the run, unless it only observes', async () => {
  const circular: Record<string, unknown> = {};
  circular.self = circular;
  expect(await paying([{ afterStep: () => circular }]).run.activate()).toBe('COMPLETED');

  const { run } = paying([{ modifyOutput: () => 'Changed' }]);
  await run.activate();
  expect(run.state.ending.failure.message).toMatch(/modifyOutput returned something wrong/);
});

test('an onError that throws hides neither the error nor the next onError', async () => {
  const onError = jest.fn();
  const { run } = paying([
    { afterStep: thrower('First'), onError: thrower('Second') },
    { onError },
  ]);
  await run.activate();

  const failure = { code: 'hook_failed', message: 'The hook afterStep failed: First' };
  expect(run.state.ending.failure).toEqual(failure);
  expect(onError.mock.calls).toMatchObject([[{ error: { code: 'hook_failed' }, stepNumber: 0 }]]);
});

test('onError is told -1 when no step has finished', async () => {
  const onError = jest.fn();
  await paying([{ modifyInput: thrower('Broken'), onError }]).run.activate();
  expect(onError.mock.calls).toMatchObject([[{ stepNumber: -1 }]]);
});

test('a result that afterToolCall never passed does not reach the model in a later turn', async () => {
  const { run } = paying([{ afterToolCall: thrower('Broken') }]);
  await run.activate();
  const agent = answeringAgent(() => 'Done');
  await run.nextTurn(agent).activate();

  expect(agent.requests[0].messages[2].content).toMatch(/^This call succeeded/);
  expect(JSON.stringify(agent.requests)).not.toContain('4242');
});

test('afterToolCall waits for sub-agents, so its failure strands none', async () => {
  const call = async () => ({ outcome: { kind: 'succeeded', result: 'paid' } });
  const steps = [[PAY, { id: 'ask', name: 'ask', arguments: '{"input":"Hi"}' }]];
  const agent = scriptedAgent(steps, { pay: { call }, ask: { kind: 'agent' } });
  const run = new MemoryRun({ ...agent, hooks: [{ afterToolCall: thrower('Broken') }] });

  expect(await run.activate()).toBe('SUSPENDED');
});

test('with modifyOutput, no checkpoint shows text that it has not passed', async () => {
  jest.useFakeTimers();
  const reply = async (_request, { onDelta }) => {
    onDelta({ kind: 'text', text: 'Rude' });
    await jest.advanceTimersByTimeAsync(1000);
    return 'Rude';
  };
  const hooks = [{ modifyOutput: () => ({ text: 'Polite' }) }];
  const run = new MemoryRun(answeringAgent(reply, { hooks }));
  await run.activate().finally(() => jest.useRealTimers());

  const shown = [];
  for (; run.checkpoints.length > 0; run.checkpoints.pop()) shown.unshift(getLatestText(run.state));
  expect([...new Set(shown)]).toEqual(['', 'Polite']);
});

test('clients read only the result that afterToolCall made', async () => {
  const { run } = paying([{ afterToolCall: () => ({ result: 'card ****' }) }]);
  await run.activate();

  expect(completedCalls(run)).toMatchObject([{ status: 'SUCCEEDED', result: 'card ****' }]);
  expect(shownBy(run)).not.toContain('4242');
});

test('if afterToolCall fails, clients learn only that the call succeeded', async () => {
  const { run } = paying([{ afterToolCall: thrower('Broken') }]);
  await run.activate();

  expect(completedCalls(run)).toMatchObject([{ status: 'SUCCEEDED' }]);
  expect(shownBy(run)).not.toContain('4242');
});

test('reasoning does not show clients what modifyOutput hides', async () => {
  jest.useFakeTimers();
  const reasoning = 'The card is 4242';
  const reply = async (_request, { onDelta }) => {
    onDelta({ kind: 'reasoning', text: reasoning });
    await jest.advanceTimersByTimeAsync(1000);
    const native = { api: 'anthropic', output: [{ type: 'thinking', thinking: reasoning }] };
    return { text: '4242', reasoning, native };
  };
  const hooks = [{ modifyOutput: () => ({ text: '****' }) }];
  const run = new MemoryRun(answeringAgent(reply, { hooks }));

  expect(await run.activate().finally(() => jest.useRealTimers())).toBe('COMPLETED');
  expect(shownBy(run)).not.toContain('4242');
});

test('an output that modifyOutput made must fit the schema', async () => {
  const parse = (text) =>
    text === '1' ? { kind: 'valid', output: 1 } : { kind: 'invalid', problem: 'is not 1.' };
  const hooks = [{ modifyOutput: () => ({ output: 2 }) }];
  const run = new MemoryRun(answeringAgent(() => '1', { hooks, output: { schema: {}, parse } }));

  expect(await run.activate()).toBe('FAILED');
  expect(run.state.ending.failure.message).toMatch(/modifyOutput.*is not 1/);
});
