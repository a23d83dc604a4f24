import { sql } from '../../test/support/database';
import { waitFor } from '../../test/support/wait-for';

async function numberFrom(url: string, query: string): Promise<number> {
  const [row] = await sql(url, `SELECT (${query}) AS value`);
  return Number(row.value);
}

/** Every table, with its indexes and TOAST. */
export function storedBytes(url: string): Promise<number> {
  return numberFrom(url, 'SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables');
}

/** A transaction takes an id only when it writes or locks a row. */
export function writeTransactions(url: string): Promise<number> {
  return numberFrom(url, 'pg_snapshot_xmax(pg_current_snapshot())');
}

/** Reads count too. A connection reports its share late, so this waits until all have closed. */
export async function commitsSinceCreation(url: string): Promise<number> {
  const others = `SELECT count(*) FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`;
  await waitFor(async () => (await numberFrom(url, others)) === 0);
  return numberFrom(
    url,
    'SELECT xact_commit FROM pg_stat_database WHERE datname = current_database()',
  );
}

/** The server's version. It refuses a server that may lose a commit. */
export async function durableVersion(url: string): Promise<string> {
  const [{ version, durable }] = await sql(
    url,
    `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
      current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on' AS durable`,
  );
  if (!durable) throw new Error('The benchmark needs fsync and synchronous_commit on.');
  return version;
}
