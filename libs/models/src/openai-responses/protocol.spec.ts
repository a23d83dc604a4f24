import { events, modelUnderTest, REFUND, stepOf, user } from '../../../../test/support/ask-model';

const { ask } = modelUnderTest('openai-responses');
const HALF = { text: 'I will', calls: [{ name: 'refund' }] };
const CALL = { type: 'function_call', id: 'fc_1', call_id: 'a', name: 'refund', arguments: '{}' };
const message = (part) => ({ type: 'message', role: 'assistant', content: [part] });
const done = (item) => ({ type: 'response.output_item.done', item });
const completed = (response) => ({ type: 'response.completed', response });
const failed = (code) => ({
  type: 'response.failed',
  response: { error: { code, message: 'No' } },
});

it('stores nothing at the provider, and asks for encrypted reasoning', async () => {
  const { sent } = await ask({ text: 'ok' }, { tools: [REFUND] });
  expect(sent.body).toEqual({
    model: 'small',
    stream: true,
    store: false,
    include: ['reasoning.encrypted_content'],
    prompt_cache_key: expect.stringMatching(/^\w{32}$/),
    instructions: 'Be brief.',
    tools: [{ type: 'function', ...REFUND, strict: false }],
    input: [{ role: 'user', content: 'Hi' }],
  });
});

it('does not ask for it from a model that would refuse', async () => {
  const { sent } = await ask({ text: 'ok' }, { backend: { model: 'gpt-4.1' } });
  expect(sent.body).not.toHaveProperty('include');
});

it('sends back no reasoning that the provider would have to look up', async () => {
  const output = [{ type: 'reasoning', id: 'rs_1', summary: [] }, CALL];
  const { answer } = await ask(events(completed({ output })));
  expect(answer.native.output).toEqual(output);
  const { sent } = await ask({ text: 'ok' }, { messages: [user('Hi'), ...stepOf(answer)] });
  expect(sent.body.input.slice(1, -1)).toEqual([CALL]);
});

const ITEMS = [message({ type: 'output_text', text: 'On it.' }), CALL];

it.each([
  ['only in the last event', [completed({ output: ITEMS })]],
  ['only before the last event', [...ITEMS.map(done), completed({ output: [] })]],
])('reads items that come %s', async (_, stream) => {
  const { answer } = await ask(events(...stream));
  expect(answer).toMatchObject({ text: 'On it.', calls: [{ id: 'a', name: 'refund' }] });
});

it.each([
  ['max_output_tokens', 'invalid_response'],
  ['content_filter', 'content_filtered'],
])('fails an answer that is incomplete for %s as %s', async (finishReason, code) => {
  expect((await ask({ ...HALF, finishReason })).failure.code).toBe(code);
});

it.each([
  ['no reason for being incomplete', { type: 'response.incomplete' }, 'invalid_response'],
  ['an incomplete status', completed({ status: 'incomplete' }), 'invalid_response'],
  [
    'an incomplete call',
    completed({ output: [{ ...CALL, status: 'incomplete' }] }),
    'invalid_response',
  ],
  ['a refusal', completed({ output: [message({ refusal: 'No.' })] }), 'content_filtered'],
  ['a failure', failed('server_error'), 'server_error'],
  ['a rate limit', failed('rate_limit_exceeded'), 'rate_limited'],
  ['a full context', failed('context_length_exceeded'), 'context_too_long'],
  ['a flat error', { type: 'error', code: 'server_is_overloaded' }, 'service_unavailable'],
  ['a nested error', { type: 'error', error: { type: 'insufficient_quota' } }, 'quota_exceeded'],
])('fails a stream that ends with %s', async (_, last, code) => {
  expect((await ask(events(done(CALL), last))).failure.code).toBe(code);
});
