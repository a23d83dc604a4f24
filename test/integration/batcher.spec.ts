import { Batcher, connect, isDatabaseAway } from '@holdpoint/database';
import { createDatabase } from '../support/database';
import { startDatabaseProxy } from '../support/database-proxy';
import { waitFor } from '../support/wait-for';

const INSERT = `
  INSERT INTO amounts SELECT unnest($1::integer[]) RETURNING amount, txid_current() AS transaction`;

let database, proxy, batches, batcher;

beforeAll(async () => {
  proxy = await startDatabaseProxy(await createDatabase());
  database = await connect(proxy.url);
  await database.query('CREATE TABLE amounts (amount integer CONSTRAINT paid CHECK (amount > 0))');
});

beforeEach(async () => {
  await database.query('TRUNCATE amounts');
  batches = [];
  batcher = new Batcher((amounts) => {
    batches.push(amounts);
    return database.query(INSERT, [amounts]);
  });
});

afterAll(async () => {
  await database.destroy();
  proxy.close();
});

const addAll = (amounts) => amounts.map((amount) => batcher.add(amount));

test('items added together share one commit, and each caller gets its own result', async () => {
  const rows = await Promise.all(addAll([3, 1, 2]));
  expect(rows.map(({ amount }) => amount)).toEqual([3, 1, 2]);
  expect(new Set(rows.map(({ transaction }) => transaction)).size).toBe(1);
});

test('what gathers while a batch is in flight leaves as the next batch', async () => {
  const added = await database.transaction(async (manager) => {
    await manager.query('LOCK TABLE amounts');
    const results = addAll([1]);
    await waitFor(() => batches.length === 1);
    for (const amount of [2, 3]) {
      results.push(batcher.add(amount));
      await manager.query('SELECT');
    }
    return results;
  });
  await Promise.all(added);
  expect(batches).toEqual([[1], [2, 3]]);
});

test('a flood is sent in batches of bounded size', async () => {
  await Promise.all(addAll(Array.from({ length: 450 }, (_, index) => index + 1)));
  expect(batches.map(({ length }) => length)).toEqual([200, 200, 50]);
});

test('a bad item fails alone, and its neighbours land once', async () => {
  expect(await Promise.allSettled(addAll([1, -2, 3]))).toMatchObject([
    { value: { amount: 1 } },
    { reason: { constraint: 'paid' } },
    { value: { amount: 3 } },
  ]);
  const stored = await database.query('SELECT amount FROM amounts ORDER BY amount');
  expect(stored).toEqual([{ amount: 1 }, { amount: 3 }]);
});

test('a batch that may have landed before an outage is not sent again', async () => {
  proxy.cut();
  const outcomes = await Promise.allSettled(addAll([1, 2]));
  proxy.restore();
  expect(outcomes.map((outcome) => 'reason' in outcome && isDatabaseAway(outcome.reason))).toEqual([
    true,
    true,
  ]);
  expect(batches).toEqual([[1, 2]]);
  expect(await batcher.add(3)).toMatchObject({ amount: 3 });
});
