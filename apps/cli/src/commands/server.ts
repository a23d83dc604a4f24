import type { Command } from 'commander';
import { findDatabaseUrl } from '../local/server-file';
import { loadApp } from '../local/app-entry';

export function register(program: Command): void {
  program
    .command('api')
    .description('migrate, then serve the API')
    .action(() => loadApp('api'));
  program
    .command('worker')
    .description('migrate, then execute runs')
    .action(() => loadApp('worker'));
  program
    .command('migrate')
    .description('bring the database schema up to date')
    .option('--json', 'print the names of the applied migrations as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const url = await findDatabaseUrl();
      const { applyMigrations } = await import('../local/database-tasks.js');
      const applied = await applyMigrations(url);
      const lines = [...applied.map((name) => `Applied ${name}`), 'The database is up to date.'];
      console.log(json ? JSON.stringify({ applied }) : lines.join('\n'));
    });
}
