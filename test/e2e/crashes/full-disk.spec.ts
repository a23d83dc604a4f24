import { waitFor } from '../../support/wait-for';
import { SCENE_TIMEOUT_MS, SHORT_LEASE, startScene } from './scene';

jest.setTimeout(SCENE_TIMEOUT_MS);

/** Each table whose name is like a row of `full_tables` answers as PostgreSQL does without room. */
const SIMULATE_DISK = `
  DO $$ DECLARE name text; BEGIN
    CREATE FUNCTION need_room() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN
      IF EXISTS (SELECT FROM full_tables WHERE TG_TABLE_NAME LIKE pattern) THEN
        RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device';
      END IF;
      RETURN NEW;
    END $body$;
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
      EXECUTE format(
        'CREATE TRIGGER need_room BEFORE INSERT OR UPDATE ON %I FOR EACH ROW EXECUTE FUNCTION need_room()',
        name);
    END LOOP;
    CREATE TABLE full_tables (pattern text);
  END $$`;

const UNAVAILABLE = { code: 'UNAVAILABLE' };

let scene, stack, worker;

beforeAll(async () => {
  scene = await startScene();
  stack = scene.stack;
  await stack.sql(SIMULATE_DISK);
  worker = await stack.startWorker(SHORT_LEASE);
});

afterAll(() => scene?.stop());

test.each([
  ['the checkpoints, while beats go on', 'checkpoints'],
  ['any table', '%'],
])('with no room for %s, changes are refused whole and work waits', async (_, pattern) => {
  const [answered, unsent, held] = await Promise.all([
    scene.startAndStop({ steps: [['write']], stopAt: ['write'] }),
    scene.startAndStop({ steps: [['write']], stopAt: ['model'] }),
    scene.start({ steps: [['guarded']] }),
  ]);
  const hold = await held.until('AWAITING_APPROVAL');
  const everything = () =>
    Promise.all(
      ['conversations', 'runs', 'checkpoints'].map((table) =>
        stack.sql(`SELECT t::text FROM ${table} t ORDER BY 1`),
      ),
    );

  await stack.sql('INSERT INTO full_tables VALUES ($1)', [pattern]);
  const before = await everything();
  for (const run of [answered, unsent]) run.release();
  await expect(scene.start()).rejects.toMatchObject(UNAVAILABLE);
  await expect(scene.runs.approve(hold)).rejects.toMatchObject(UNAVAILABLE);
  await expect(scene.runs.cancel(held.id)).rejects.toMatchObject(UNAVAILABLE);
  await scene.leasesPass(1.5);
  expect(await held.get()).toEqual(hold);
  expect(await everything()).toEqual(before);
  expect([...unsent.keys('write'), ...held.keys('guarded')]).toEqual([]);
  for (const { output } of [stack.apis[0], worker]) {
    await waitFor(() => /"context":"Database".*No space left on device/.test(output()));
  }

  await stack.sql('DELETE FROM full_tables');
  await scene.runs.approve(hold);
  for (const run of [answered, unsent, held]) {
    expect((await run.until('COMPLETED')).toolCalls).toMatchObject([{ status: 'SUCCEEDED' }]);
    expect([...run.keys('write'), ...run.keys('guarded')]).toHaveLength(1);
    expect(run.requests()).toHaveLength(2);
  }
});
