import type { Command } from 'commander';
import { loadApp } from '../local/app-entry';

export function register(program: Command): void {
  program
    .command('api')
    .description('migrate, then serve the API')
    .action(() => loadApp('api'));
}
