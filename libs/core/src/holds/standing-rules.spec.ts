import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { forkOf } from '../forks/fork';
import { buildChildReport } from '../tree/child-run';

const PAY = { id: 'pay', name: 'pay', arguments: '{}' };
const ask = (more = {}) => ({ on: 'tool_call', tools: ['pay'], action: 'ask', ...more });
const approveAll = (run) =>
  run.decide(run.holds.map(({ toolCallId }) => ({ toolCallId, approved: true })));

function payer(rules, calls = [PAY]) {
  const call = jest.fn(async () => ({ outcome: { kind: 'succeeded', result: 'paid' } }));
  const clerk = { kind: 'agent', choice: { agent: { name: 'clerk', version: '1' }, model: 'm' } };
  return { agent: { ...scriptedAgent([calls], { pay: { call }, clerk }), rules }, call };
}

test('a deny that is added while a call waits stops it, approved or not', async () => {
  const { agent, call } = payer([ask()]);
  const run = new MemoryRun(agent);
  await run.activate();
  agent.rules.push(ask({ action: 'deny' }));
  approveAll(run);

  expect(await run.activate()).toBe('COMPLETED');
  expect(call).not.toHaveBeenCalled();
});

test("a shorter expiry that denies cannot soften another rule's failure", async () => {
  const run = new MemoryRun(
    payer([ask({ expiresMs: 1 }), ask({ expiresMs: 9, onExpiry: 'fail' })]).agent,
  );
  await run.activate();
  run.wait(1);

  expect(await run.activate()).toBe('FAILED');
});

test('a run whose hold has lapsed fails only once its sub-agents have ended', async () => {
  const delegation = { id: 'clerk', name: 'clerk', arguments: '{"input":"Go"}' };
  const run = new MemoryRun(
    payer([ask({ expiresMs: 1, onExpiry: 'fail' })], [PAY, delegation]).agent,
  );
  await run.activate();
  run.wait(1);
  expect(await run.activate()).toBe('SUSPENDED');

  const child = new MemoryRun(scriptedAgent([], {}));
  await child.activate();
  run.add(buildChildReport(run.state, { id: 'child', callId: 'clerk', state: child.state }));
  expect(await run.activate()).toBe('FAILED');
});

test('a fork that goes on from a step is asked about its message again', async () => {
  const { agent } = payer([{ on: 'input', tools: [], action: 'ask' }]);
  const source = new MemoryRun(agent);
  await source.activate();
  approveAll(source);
  await source.activate();

  const copy = { afterStep: 1, hasMessage: false, to: {} };
  const fork = new MemoryRun(agent, {
    fork: forkOf({ runId: 'run', state: source.state, earlier: [] }, copy),
  });
  expect(await fork.activate()).toBe('AWAITING_APPROVAL');
});
