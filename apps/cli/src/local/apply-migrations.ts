import { connect, migrate } from '@holdpoint/database';

export async function applyMigrations(url: string): Promise<string[]> {
  const database = await connect(url, { poolSize: 1 });
  try {
    return await migrate(database);
  } finally {
    await database.destroy();
  }
}
