import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { UpOptions } from '../local/up/up';

export function register(program: Command): void {
  program
    .command('up')
    .description('run the API and workers, with a local PostgreSQL and Redis unless URLs are set')
    .argument('[path...]', 'agent files and folders (default: HOLDPOINT_AGENTS)', addPath)
    .option('--port <n>', 'port of the API (default: PORT, or 4000)', createIntegerParser(65_535))
    .option('--workers <n>', 'number of worker processes', createIntegerParser(16), 2)
    .option('--watch', 'reload when an agent or the code that it imports changes', false)
    .option('--ephemeral', 'keep no data', false)
    .option('--no-auth', 'let requests from this machine act as the owner, with no token')
    .addOption(
      new Option('--backend <name>', 'play demo scripts in place of models').choices(['demo']),
    )
    .action(async (paths: string[], options: Omit<UpOptions, 'paths'>) => {
      const { up } = await import('../local/up/up.js');
      await up({ ...options, paths });
    });
}

function addPath(path: string, earlier: string[] = []): string[] {
  if (!existsSync(path)) throw new InvalidArgumentError('It does not exist.');
  return [...earlier, resolve(path)];
}

function createIntegerParser(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 0 to ${max}.`);
  };
}
