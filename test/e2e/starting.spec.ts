import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDatabase, sql } from '../support/database';
import { runHoldpoint } from '../support/processes';
import { startTestRedis } from '../support/servers';

test('of many processes that migrate at once, one does the work and all succeed', async () => {
  const url = await createDatabase();
  const migrate = () => runHoldpoint(['migrate', '--json'], { env: { DATABASE_URL: url } });

  const outcomes = await Promise.all(Array.from({ length: 5 }, migrate));

  expect(outcomes.map(({ code, stderr }) => [code, stderr])).toEqual(Array(5).fill([0, '']));
  const recorded = await sql(url, 'SELECT name FROM migrations ORDER BY id');
  const work = outcomes.map(({ stdout }) => JSON.parse(stdout).applied);
  expect(work.filter((names) => names.length > 0)).toEqual([recorded.map(({ name }) => name)]);
});

test.each(['api', 'worker', 'up'])(
  'a bad setting in .env stops `%s` with one line, and changes nothing',
  async (command) => {
    const url = await createDatabase();
    const cwd = mkdtempSync(join(tmpdir(), 'holdpoint-settings-'));
    writeFileSync(join(cwd, '.env'), 'HOLDPOINT_SECRET_KEY=too-short\n');

    const outcome = await runHoldpoint([command], { cwd, env: { DATABASE_URL: url } });
    rmSync(cwd, { recursive: true });

    expect(outcome).toMatchObject({
      code: 1,
      stdout: '',
      stderr: 'holdpoint: HOLDPOINT_SECRET_KEY must have at least 32 characters.\n',
    });
    expect(await sql(url, `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
  },
);

describe("another product's database", () => {
  const OBJECTS = `
    SELECT relname FROM pg_class WHERE relnamespace::regnamespace::text IN ('public', 'shop') ORDER BY 1`;
  const ORDERS = 'CREATE TABLE orders (id int)';
  const MIGRATIONS = 'CREATE TABLE migrations (id serial, timestamp bigint, name text)';

  async function run(command: string, schema: string, setting = 'DATABASE_URL') {
    const url = await createDatabase();
    await sql(url, schema);
    const before = await sql(url, OBJECTS);
    const cwd = mkdtempSync(join(tmpdir(), 'holdpoint-foreign-'));
    const env = {
      [setting]: url,
      REDIS_URL: redis.url,
      HOLDPOINT_SECRET_KEY: 'k'.repeat(32),
      HOLDPOINT_DATA_DIR: cwd,
      PORT: '0',
    };
    const { code, stdout, stderr } = await runHoldpoint(command.split(' '), { cwd, env });
    rmSync(cwd, { recursive: true });
    const made = (await sql(url, OBJECTS)).length - before.length;
    return { url, code, made, output: stdout + stderr };
  }

  let redis: Awaited<ReturnType<typeof startTestRedis>>;
  beforeAll(async () => {
    redis = await startTestRedis();
  });
  afterAll(() => redis.stop());

  test.each([
    ['api', ORDERS],
    ['worker', 'CREATE TABLE users (id int)'],
    ['up', ORDERS],
    ['migrate', MIGRATIONS],
    ['doctor', 'CREATE TABLE migrations (version int)'],
    ['admin rotate-keys', ORDERS],
    ['admin sign-in-link --email a@example.com', 'CREATE TABLE users (id int)'],
    [
      'admin add-member --org A --email a@example.com --role owner',
      'CREATE SCHEMA shop; CREATE TABLE shop.orders (id int)',
    ],
  ])('in DATABASE_URL stops `%s`, which makes nothing and says what to set', async (...given) => {
    expect(await run(...given)).toMatchObject({
      code: 1,
      made: 0,
      output: expect.stringMatching(/another product's tables.*Set HOLDPOINT_DATABASE_URL/s),
    });
  });

  test('is shared when HOLDPOINT_DATABASE_URL names it, and then opens by either name', async () => {
    const { url, code, made } = await run('migrate', ORDERS, 'HOLDPOINT_DATABASE_URL');
    expect([code, made > 0]).toEqual([0, true]);
    expect(await runHoldpoint(['migrate'], { env: { DATABASE_URL: url } })).toMatchObject({
      code: 0,
    });
  });

  test.each([
    ['users', 'CREATE TABLE users (id int)'],
    ['migrations', MIGRATIONS],
  ])('is not shared when it has its own table "%s"', async (table, schema) => {
    expect(await run('migrate', schema, 'HOLDPOINT_DATABASE_URL')).toMatchObject({
      code: 1,
      made: 0,
      output: expect.stringMatching(new RegExp(`cannot share.*"${table}".*Set HOLDPOINT_`)),
    });
  });
});
