import type { Command } from 'commander';
import { loadApp } from '../local/app-entry';

export function register(program: Command): void {
  program
    .command('worker')
    .description('migrate, then execute runs')
    .action(() => loadApp('worker'));
}
