import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDatabase, sql } from '../support/database';
import { runHoldpoint } from '../support/processes';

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
