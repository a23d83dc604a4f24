import type { Client, Pool, PoolClient } from 'pg';
import type { DataSource } from 'typeorm';

const LONGEST_SILENCE_MS = 30_000;

/**
 * Gives up on a statement or a transaction that does not end. A socket dropped by a proxy would otherwise
 * hold its batch, and every batch behind it, until TCP gives up a quarter of an hour later.
 */
export function dropSilentConnections(database: DataSource, afterMs = LONGEST_SILENCE_MS): void {
  const { master: pool } = database.driver as unknown as { master: Pool };
  const timers = new WeakMap<PoolClient, NodeJS.Timeout>();
  pool.on('acquire', (client) => {
    const { stream } = (client as unknown as Client).connection;
    timers.set(client, setTimeout(() => stream.destroy(), afterMs).unref());
  });
  pool.on('release', (_error, client) => clearTimeout(timers.get(client)));
}
