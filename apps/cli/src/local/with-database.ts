import { connect, refuseForeignDatabase } from '@holdpoint/database';
import type { DataSource } from 'typeorm';

/** One connection, for as long as the work lasts. */
export async function withDatabase<Result>(
  url: string,
  work: (database: DataSource) => Promise<Result>,
): Promise<Result> {
  const database = await connect(url, { poolSize: 1 });
  try {
    return await work(database);
  } finally {
    await database.destroy();
  }
}

/** Throws if the database is another product's. */
export function checkDatabase(url: string, settings: { mayShareDatabase: boolean }): Promise<void> {
  return withDatabase(url, (database) => refuseForeignDatabase(database, settings));
}
