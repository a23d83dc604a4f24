import { Client, type ClientConfig } from 'pg';
import { DataSource, MigrationExecutor } from 'typeorm';
import { entities, migrations } from './schema';

const MIGRATION_LOCK = 0x686f6c64;

/**
 * A new connection has no listener for errors between the pool and TypeORM, so one that the server
 * ends in that instant would end the process. Its next statement reports the error.
 */
class ListeningClient extends Client {
  constructor(config?: ClientConfig) {
    super(config);
    this.on('error', () => undefined);
  }
}

export function connect(url: string, { poolSize = 10 } = {}): Promise<DataSource> {
  return new DataSource({
    type: 'postgres',
    url,
    entities,
    migrations,
    poolSize,
    applicationName: 'holdpoint',
    installExtensions: false,
    connectTimeoutMS: 5000,
    extra: {
      Client: ListeningClient,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      idleTimeoutMillis: 60_000,
    },
  }).initialize();
}

/** Returns the names of the migrations that it ran. Any number of processes may call it at once. */
export async function migrate(database: DataSource): Promise<string[]> {
  return database.transaction(async (manager) => {
    await manager.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
    const executor = new MigrationExecutor(database, manager.queryRunner);
    return (await executor.executePendingMigrations()).map(({ name }) => name);
  });
}

/** Unlike TypeORM's own listing, this does not create the table of migrations. */
export async function pendingMigrations(database: DataSource): Promise<string[]> {
  const tables = await database.query<unknown[]>(
    `SELECT WHERE to_regclass('migrations') IS NOT NULL`,
  );
  const applied =
    tables.length > 0
      ? await database.query<{ name: string }[]>('SELECT name FROM migrations')
      : [];
  return migrations
    .map(({ name }) => name)
    .filter((name) => !applied.some((row) => row.name === name));
}
