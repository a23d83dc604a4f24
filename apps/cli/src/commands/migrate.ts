import type { Command } from 'commander';
import { findDatabaseUrl } from '../local';

export function register(program: Command): void {
  program
    .command('migrate')
    .description('bring the database schema up to date')
    .option('--json', 'print the names of the applied migrations as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const applied = await applyMigrations(findDatabaseUrl());
      const lines = [...applied.map((name) => `Applied ${name}`), 'The database is up to date.'];
      console.log(json ? JSON.stringify({ applied }) : lines.join('\n'));
    });
}

async function applyMigrations(url: string): Promise<string[]> {
  const { connect, migrate } = await import('@holdpoint/database');
  const database = await connect(url, { poolSize: 1 });
  try {
    return await migrate(database);
  } finally {
    await database.destroy();
  }
}
