import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { buildChildReport } from './child-run';

const delegation = (id) => [{ id, name: 'clerk', arguments: `{"input":"Pay, ${id}"}` }];
const PAY = { id: 'pay', name: 'pay', arguments: '{"amount":5}' };

/** A parent that asks twice, and whose first child pays with this outcome and then fails. */
async function afterChildPays(outcome) {
  const clerk = { kind: 'agent', choice: { agent: { name: 'clerk', version: '1' }, model: 'm' } };
  const agent = scriptedAgent([delegation('first'), delegation('second')], { clerk });
  const parent = new MemoryRun(agent);
  await parent.activate();

  const pay = { onDoubt: 'report', call: async () => ({ outcome }) };
  const child = new MemoryRun({ ...scriptedAgent([[PAY]], { pay }), maxSteps: 1 });
  expect(await child.activate()).toBe('FAILED');
  parent.add(buildChildReport(parent.state, { id: 'child', callId: 'first', state: child.state }));
  await parent.activate();
  return { parent, told: agent.requests[1].messages.at(-1).content };
}

test("a failed child's writes are told to the parent's model", async () => {
  const { told } = await afterChildPays({ kind: 'succeeded', result: 'paid' });
  expect(told).toContain('pay with {"amount":5} took effect');
});

test('a sub-agent whose call is in doubt is not asked again without a person', async () => {
  const error = { code: 'timeout', message: 'Timed out' };
  const { parent, told } = await afterChildPays({ kind: 'unknown', error });
  expect(told).toContain('may or may not have taken effect');
  expect(parent.holds).toMatchObject([{ toolCallId: 'second' }]);
});
