import { toOpaqueArraySql, connect, prepareStatement } from '@holdpoint/database';
import type { DataSource } from 'typeorm';
import { createDatabase } from '../support/database';

const findItems = prepareStatement<{ id: number }>(
  `SELECT id FROM items WHERE id = ANY(${toOpaqueArraySql('$1', 'integer')})`,
);

let url: string;
let database: DataSource;

const keptStatements = () =>
  database.query<{ name: string; reuses: number }[]>(
    'SELECT name, generic_plans::integer AS reuses FROM pg_prepared_statements',
  );

async function findOften(times: number): Promise<void> {
  for (let time = 0; time < times; time++) {
    expect(await findItems(database.manager, [[1]])).toEqual([{ id: 1 }]);
  }
}

const grow = () => database.query('INSERT INTO items SELECT generate_series(2, 20000)');

beforeAll(async () => {
  url = await createDatabase();
});

beforeEach(async () => {
  database = await connect(url, { poolSize: 1 });
  await database.query(`
    CREATE TEMPORARY TABLE items (id integer PRIMARY KEY);
    INSERT INTO items VALUES (1);
    ANALYZE items`);
});

afterEach(() => database.destroy());

test('a connection keeps the plan, even for one element of a large table', async () => {
  await grow();

  await findOften(20);

  // PostgreSQL plans the first five uses one by one.
  expect(await keptStatements()).toMatchObject([{ reuses: 15 }]);
});

test('a plan for a small table is given up once the table has grown', async () => {
  const plan = async () => {
    const [kept] = await keptStatements();
    return JSON.stringify(await database.query(`EXPLAIN EXECUTE "${kept?.name}" ('{1}')`));
  };
  await findOften(10);
  await grow();
  expect(await plan()).toContain('Seq Scan');

  await findOften(200);

  expect(await plan()).not.toContain('Seq Scan');
});

test('nothing is kept where the greeting named another process, as a pooler does', async () => {
  const runner = database.createQueryRunner();
  (await runner.connect()).processID = -1;
  await runner.release();

  await findOften(2);

  expect(await keptStatements()).toEqual([]);
});

test('it takes part in a transaction, and is refused after its end', async () => {
  const ended = await database.transaction(async (manager) => {
    await manager.query('INSERT INTO items VALUES (2)');
    expect(await findItems(manager, [[2]])).toEqual([{ id: 2 }]);
    return manager;
  });

  await expect(findItems(ended, [[2]])).rejects.toThrow('already released');
});
