import { Client, type ClientConfig } from 'pg';
import { DataSource, MigrationExecutor } from 'typeorm';
import { listAppliedMigrations, ForeignDatabase } from './ownership';
import { entities, migrations } from './schema';

const MIGRATION_LOCK = 0x686f6c64;
/** PostgreSQL's codes for a duplicate table, function and type. */
const NAME_IS_TAKEN = ['42P07', '42723', '42710'];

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
  try {
    return await database.transaction(async (manager) => {
      await manager.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
      const executor = new MigrationExecutor(database, manager.queryRunner);
      return (await executor.executePendingMigrations()).map(({ name }) => name);
    });
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (!NAME_IS_TAKEN.includes(code)) throw error;
    throw new ForeignDatabase(`Holdpoint cannot share that database: ${message}.`);
  }
}

export async function listPendingMigrations(database: DataSource): Promise<string[]> {
  const applied = (await listAppliedMigrations(database)) ?? [];
  return migrations.map(({ name }) => name).filter((name) => !applied.includes(name));
}
