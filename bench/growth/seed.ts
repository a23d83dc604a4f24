import { sql } from '../../test/support/database';
import { waitFor } from '../../test/support/wait-for';
import type { Trial } from '../trial';

const COLUMNS_OF_RUNS = `
  SELECT column_name AS name FROM information_schema.columns
  WHERE table_schema = current_schema() AND table_name = 'runs' AND is_generated = 'NEVER'`;

/** A UUID of version 7, which begins with its time, as a real id does. */
const ID = `(lpad(to_hex((extract(epoch FROM at) * 1000)::bigint), 12, '0')
  || '70008' || left(md5(n || real.id::text), 15))::uuid`;

interface Copies {
  /** The numbers of the first and the last copy. */
  from: number;
  to: number;
  /** SQL for the time of copy `n`. */
  at: string;
  /** SQL for the columns that differ from the real run's. */
  columns?: Record<string, string>;
}

/** Copies a real run's row, each into a conversation of its own. The copies have no checkpoints. */
export async function copyRun(url: string, runId: string, { from, to, at, columns }: Copies) {
  const values: Record<string, string> = {
    id: 'copy.id',
    conversation_id: 'copy.id',
    created_at: 'at',
    updated_at: 'at',
    finished_at: 'CASE WHEN real.finished_at IS NOT NULL THEN at END',
    ...columns,
  };
  const names: string[] = (await sql(url, COLUMNS_OF_RUNS)).map(({ name }) => name);
  await sql(
    url,
    `-- Skips the checks of foreign keys.
    SET session_replication_role = replica;
    WITH copies AS (
      INSERT INTO runs (${names.join()})
      SELECT ${names.map((name) => values[name] ?? `real.${name}`).join()}
      FROM runs real, generate_series(${from}, ${to}) n,
        LATERAL (SELECT ${at} AS at) times, LATERAL (SELECT ${ID} AS id OFFSET 0) copy
      WHERE real.id = '${runId}'
      RETURNING id, organization_id, user_id, created_at, agent_name
    )
    INSERT INTO conversations (id, organization_id, user_id, created_at, agent_name)
    SELECT * FROM copies`,
  );
}

/** Does now what PostgreSQL would otherwise do in the middle of a measurement. */
export async function settle(url: string): Promise<void> {
  await sql(url, 'VACUUM ANALYZE');
  await sql(url, 'CHECKPOINT');
}

/** Resolves once no run is due or running. It counts nothing, so copies do not slow it. */
export function allAtRest(url: string): Promise<unknown> {
  const busy = `SELECT FROM runs WHERE status IN ('PENDING', 'RUNNING') LIMIT 1`;
  return waitFor(async () => (await sql(url, busy)).length === 0, { intervalMs: 20 });
}

/** A real run that waits for approval, and the request that lets it finish. */
export async function holdRun({ world, deployment }: Trial) {
  const task = world.newTask({ steps: 2, tool: 'refund', resultBytes: 1024 });
  const runId = await deployment.start(task);
  const approve = await waitFor(() => deployment.findApproval(runId));
  return { runId, finish: () => world.timeOf(task, 'last step', approve) };
}
