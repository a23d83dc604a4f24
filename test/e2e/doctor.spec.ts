import { createDatabase, sql } from '../support/database';
import { type Stack, startStack } from '../support/stack';

const SECRET = 'Never-Shown-1234';

let stack: Stack;

beforeAll(async () => {
  const agents = { 'desk.yaml': 'name: desk\nprompt: Help.\nexecutor: { model: openai/gpt-5 }\n' };
  stack = await startStack({ agents, apis: 0 });
});
afterAll(() => stack.stop());

async function doctor(env = {}) {
  const { code, stdout, stderr } = await stack.cli(['doctor', '--json'], { env });
  expect(stdout + stderr).not.toContain(SECRET);
  const { checks } = JSON.parse(stdout);
  return { code, ...Object.fromEntries(checks.map((finding) => [finding.check, finding])) };
}

const failed = (fix: string) => ({ status: 'failed', fix: expect.stringContaining(fix) });

it('passes a sound installation', async () => {
  const { code, stdout } = await stack.cli(['doctor'], { env: { OPENAI_API_KEY: SECRET } });
  expect(stdout).toMatch(/^(ok .*\n){6}$/);
  expect(stdout).toContain('1 worker alive');
  expect(stdout).not.toContain(SECRET);
  expect(code).toBe(0);
});

it('names a bad setting without its value', async () => {
  expect(await doctor({ HOLDPOINT_SECRET_KEY: SECRET })).toMatchObject({
    code: 1,
    settings: { status: 'failed', message: expect.stringContaining('HOLDPOINT_SECRET_KEY') },
  });
});

it('reports missing migrations and a missing key, and leaves the database empty', async () => {
  const url = await createDatabase();
  expect(await doctor({ DATABASE_URL: url })).toMatchObject({
    code: 1,
    database: failed('holdpoint migrate'),
    backends: { status: 'warning', message: expect.stringContaining('OPENAI_API_KEY') },
  });
  expect(await sql(url, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
});

it('says how to fix a wrong URL without repeating any of it', async () => {
  const redis = Object.assign(new URL(stack.redis.url), { username: 'nobody', password: SECRET });
  const env = { DATABASE_URL: new URL(SECRET, stack.databaseUrl).href, REDIS_URL: redis.href };
  expect(await doctor(env)).toMatchObject({
    database: failed('Create it'),
    redis: failed('password in REDIS_URL'),
  });
});

it('reports that no worker is alive', async () => {
  const [worker] = stack.workers;
  worker.kill();
  await worker.exited;
  expect(await doctor()).toMatchObject({ code: 1, workers: failed('holdpoint worker') });
});
