import { demoScriptSchema } from '@holdpoint/core';
import { createDemoModel } from './demo-model';

const script = demoScriptSchema.parse({
  scenes: [
    {
      match: 'refund(?: (?<amount>\\d+))?(?:.*order (?<id>[\\w-]+))?',
      defaults: { id: 1000 },
      steps: [
        { call: 'get_order', args: { id: '{{match.id}}', note: '{{match.note}}' } },
        {
          call: 'refund',
          args: { id: '{{match.id}}', amount: '{{match.amount | result.total}}' },
          on_error: 'No refund: {{result}}',
        },
        { say: 'Refunded {{result.paid}} for {{results.get_order.item}}.' },
      ],
    },
  ],
  fallback: 'I cannot help with "{{message}}".',
});
const properties = { id: { type: 'string' }, amount: { type: 'number' } };
const tools = ['get_order', 'refund'].map((name) => ({ name, parameters: { properties } }));

async function converse(text, { declined = false, messages = [] } = {}) {
  messages.push({ role: 'user', text });
  const sent = [];
  for (;;) {
    const deltas = [];
    const onDelta = (delta) => deltas.push(delta.text);
    const { answer } = await createDemoModel(script).answer({ messages, tools }, { onDelta });
    messages.push({ role: 'assistant', ...answer });
    const [call] = answer.calls;
    if (!call) return { sent, text: answer.text, deltas, messages };
    const args = JSON.parse(call.arguments);
    const isError = declined && call.name === 'refund';
    const result = call.name === 'refund' ? { paid: args.amount } : { item: 'a lamp', total: 40.5 };
    const content = isError ? 'Declined.' : JSON.stringify(result);
    sent.push(args);
    messages.push({ role: 'tool', callId: call.id, name: call.name, content, isError });
  }
}

it.each([
  ['Refund order 1001', '1001', 40.5],
  ['refund 25 on order A-1002', 'A-1002', 25],
  ['I want a refund', '1000', 40.5],
])('plays "%s" with arguments of the types that the tools take', async (message, id, amount) => {
  const { sent, text } = await converse(message);
  expect(sent).toEqual([{ id }, { id, amount }]);
  expect(text).toBe(`Refunded ${amount} for a lamp.`);
});

it('answers a denial, and starts afresh in the next turn', async () => {
  const { text, messages } = await converse('refund', { declined: true });
  expect(text).toBe('No refund: Declined.');
  expect((await converse('refund 5', { messages })).text).toBe('Refunded 5 for a lamp.');
});

it("streams its fallback, and does not expand the user's text", async () => {
  const { deltas } = await converse('{{message}}');
  expect(deltas).toEqual(['I ', 'cannot ', 'help ', 'with ', '"{{message}}".']);
});

it.each([
  [{ match: '(', steps: [{ say: 'Hi' }] }, 'regular expression'],
  [{ match: 'a', steps: [{ call: 'refund' }] }, 'the last only says'],
])('refuses the scene %j', (scene, words) => {
  expect(() => demoScriptSchema.parse({ scenes: [scene], fallback: '' })).toThrow(words);
});
