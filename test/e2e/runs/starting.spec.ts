import { runsOf } from '../../support/runs';
import { call, inOrder, race, startSharedStage } from './stage';

const holding = () => ({ calls: [call('refund')] });

let stage;

beforeAll(async () => {
  const note = { headers: { 'x-shop': '{{context.shop.name}}' } };
  stage = await startSharedStage({
    desk: {
      prompt: 'Shop: {{context.shop.name}}',
      tools: { note, look: {}, refund: { approval: true } },
    },
    other: {},
  });
});

afterAll(() => stage?.stop());

async function runCountOf({ email }) {
  const query = 'SELECT FROM runs JOIN users ON users.id = user_id WHERE email = $1';
  return (await stage.stack.sql(query, [email])).length;
}

describe('a conversation', () => {
  test.concurrent('sends its earlier turns to the model, and no other does', async () => {
    const scene = await stage.scene(
      inOrder({ calls: [call('look', {}, 'a')] }, { text: 'Noted.' }),
    );
    const { conversationId } = await scene.reach('COMPLETED', 'desk');

    const next = await scene.start('desk', 'And now?', { conversationId });

    await scene.until(next.id, 'COMPLETED');
    expect(scene.history()).toMatchObject([
      { role: 'user', content: 'Hello' },
      { role: 'assistant', tool_calls: [{ id: 'a' }] },
      { role: 'tool', tool_call_id: 'a', content: 'ok' },
      { role: 'assistant', content: 'Noted.' },
      { role: 'user', content: 'And now?' },
    ]);
    await scene.reach('COMPLETED', 'desk');
    expect(scene.history()).toHaveLength(1);
  });

  test.concurrent('stays with its agent and its member', async () => {
    const scene = await stage.scene(inOrder());
    const { conversationId } = await scene.reach('COMPLETED', 'desk');
    const owner = runsOf(await stage.stack.addMember({ role: 'OWNER' }));

    await expect(scene.start('other', 'Hello', { conversationId })).rejects.toMatchObject({
      code: 'INVALID',
    });
    await expect(owner.start('desk', 'Hello', { conversationId })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
  });

  test.concurrent('takes one of many racing turns, and none while that is unfinished', async () => {
    const scene = await stage.scene(inOrder({ text: 'Hi.' }, holding()));
    const { conversationId } = await scene.reach('COMPLETED', 'desk');
    const start = () => scene.start('desk', 'Refund', { conversationId });

    const { accepted, refused } = await race(10, start);

    expect(refused).toEqual(Array(9).fill('CONFLICT'));
    await scene.until(accepted[0].id, 'AWAITING_APPROVAL');
    await expect(start()).rejects.toMatchObject({ code: 'CONFLICT' });
    expect(await runCountOf(scene)).toBe(2);
  });

  test.concurrent('takes either a retry or a new turn when they race', async () => {
    const scene = await stage.scene(inOrder({ status: 401 }, holding()));
    const { id, conversationId } = await scene.reach('FAILED', 'desk');

    const { refused } = await race(10, (index) =>
      index % 2 ? scene.retry(id) : scene.start('desk', 'Again', { conversationId }),
    );

    expect(refused).toEqual(Array(9).fill('CONFLICT'));
  });
});

describe('an idempotency key', () => {
  const idempotencyKey = 'order-7';

  test.concurrent('gives racing and later repeats the one run', async () => {
    const scene = await stage.scene(inOrder());
    const start = (context) => scene.start('desk', 'Hello', { idempotencyKey, context });

    const { accepted } = await race(10, () => start({ a: 1, b: 2 }));

    const { id } = await scene.until(accepted[0].id, 'COMPLETED');
    expect(accepted.map((run) => run.id)).toEqual(Array(10).fill(id));
    expect(await start({ b: 2, a: 1 })).toMatchObject({ id, status: 'COMPLETED' });
    expect(await runCountOf(scene)).toBe(1);
    expect(scene.requests()).toHaveLength(1);
  });

  test.concurrent('is refused with other input, and is free for another member', async () => {
    const [scene, neighbour] = await Promise.all([stage.scene(inOrder()), stage.scene(inOrder())]);
    const { id } = await scene.start('desk', 'Hello', { idempotencyKey });

    await expect(scene.start('desk', 'Goodbye', { idempotencyKey })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    expect((await neighbour.start('desk', 'Hello', { idempotencyKey })).id).not.toBe(id);
  });

  test.concurrent('adds one turn to a conversation, busy or not', async () => {
    const scene = await stage.scene(inOrder({ text: 'Hi.' }, holding()));
    const { conversationId } = await scene.reach('COMPLETED', 'desk');
    const start = () => scene.start('desk', 'Refund', { conversationId, idempotencyKey });

    const { accepted } = await race(10, start);

    const { id } = await scene.cancel(accepted[0].id);
    expect(accepted.map((run) => run.id)).toEqual(Array(10).fill(id));
    expect(await start()).toMatchObject({ id, status: 'CANCELLED' });
    expect(await runCountOf(scene)).toBe(2);
  });
});

describe('context', () => {
  test.concurrent('reaches the prompt and tools as text, beyond reach of the model', async () => {
    const name = '${DATABASE_URL} {{user.id}} $&';
    const args = { context: { shop: { name: 'Another' } } };
    const scene = await stage.scene(inOrder({ calls: [call('note', args)] }));

    await scene.reach('COMPLETED', 'desk', { context: { shop: { name } } });

    expect(scene.requests()[0].instructions).toContain(`Shop: ${name}`);
    expect(scene.calls()).toMatchObject([{ headers: { 'x-shop': name } }]);
  });

  const ofBytes = (bytes: number) => ({ a: 'x'.repeat(bytes - '{"a":""}'.length) });

  test.concurrent('may be as large as its limit', async () => {
    const scene = await stage.scene(inOrder());
    const run = await scene.reach('COMPLETED', 'desk', { context: ofBytes(16 * 1024) });
    expect(run.text).toBe('Done.');
  });

  test.concurrent.each([
    ['is a byte too large', ofBytes(16 * 1024 + 1), /16 KiB/],
    ['is a list', [1], /object/],
    ['is nested too deeply', JSON.parse(`${'{"a":'.repeat(101)}1${'}'.repeat(101)}`), /100/],
    ['holds NUL', { 'a\0': 1 }, /NUL/],
    ['holds a lone surrogate', { a: ['\ud800'] }, /surrogate/],
  ])('that %s is refused, and starts nothing', async (_, context, cause) => {
    const scene = await stage.scene(inOrder());

    await expect(scene.start('desk', 'Hello', { context })).rejects.toMatchObject({
      code: 'INVALID',
      message: expect.stringMatching(cause),
    });
    expect(await runCountOf(scene)).toBe(0);
  });
});
