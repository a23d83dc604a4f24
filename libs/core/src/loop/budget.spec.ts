import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { parseBudget } from '../agent/budget';
import { suspensionOf } from '../state/resting-status';
import { newAllowances } from '../tree/allowances';
import { childReport } from '../tree/child-report';

const look = { effect: 'read', call: async () => ({ outcome: { kind: 'succeeded', result: 1 } }) };

/** Four steps of five tokens each. */
function looker(more = {}) {
  const steps = ['a', 'b', 'c'].map((id) => [{ id, name: 'look', arguments: '{}' }]);
  return { ...scriptedAgent(steps, { look }), ...more };
}

test.each([
  [{ tokens: 10 }, { tokens: 100 }],
  [{ usd: 10 }, { usd: 100 }],
])('%j stops a run before its next model call, until it is raised', async (budget, higher) => {
  const agent = looker({ budget, price: { input: 1e6, output: 1e6 } });
  const run = new MemoryRun(agent);
  expect(await run.activate()).toBe('SUSPENDED');
  expect(suspensionOf(run.state)).toEqual({ reason: 'BUDGET', missing: Object.keys(budget) });

  run.add({ type: 'retried' });
  expect(await run.activate()).toBe('SUSPENDED');
  expect(agent.requests).toHaveLength(2);

  run.add({ type: 'retried', budget: higher });
  expect(await run.activate()).toBe('COMPLETED');
  expect(agent.requests).toHaveLength(4);
});

test('children share what is left, and a higher budget on the parent reaches them', async () => {
  const clerk = { kind: 'agent', choice: { agent: { name: 'clerk', version: '1' }, model: 'm' } };
  const calls = ['one', 'two'].map((id) => ({ id, name: 'clerk', arguments: '{"input":"Go"}' }));
  const parent = new MemoryRun({ ...scriptedAgent([calls], { clerk }), budget: { tokens: 25 } });
  await parent.activate();
  const [{ allowance }] = parent.entries.filter(({ type }) => type === 'delegated');
  expect(allowance).toEqual({ tokens: 10 });

  const child = new MemoryRun(looker(), { allowance });
  expect(await child.activate()).toBe('SUSPENDED');
  parent.add(childReport(parent.state, { id: 'child', callId: 'one', state: child.state }));
  expect(suspensionOf(parent.state).reason).toBe('BUDGET');

  parent.add({ type: 'retried', budget: { tokens: 55 } });
  expect(newAllowances(parent.state)).toMatchObject([{ allowance: { tokens: 30 } }]);
});

test.each([{}, { tokens: 0 }, { tokens: '5' }, { token: 5 }, 5])('%j is no budget', (value) => {
  expect(() => parseBudget(value)).toThrow(/budget must give/);
});
