import { connect } from '@holdpoint/database';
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
