import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { AGENT_FILE, TEST_FILE, ENV_FILE, STARTER_FILES } from '../init/starter-files';
import { stdout } from '../output/channel';
import { quoteIfNeeded } from '../output/shell-quote';

export function register(program: Command): void {
  program
    .command('init')
    .description('write a small agent with a held tool, and its test')
    .argument('[dir]', 'the folder to write to', '.')
    .action((folder: string) => {
      const written = writeStarter(folder);
      const path = (name: string) => quoteIfNeeded(join(folder, name));
      const lines = [
        ...written.map((file) => `Wrote ${file}`),
        '',
        'Test it, then start it. Neither needs a model key:',
        '',
        `  node --test ${path(TEST_FILE)}`,
        `  npx holdpoint up ${path(AGENT_FILE)} --watch`,
        '',
        'Then, in another terminal:',
        '',
        "  npx holdpoint run refunds 'Refund 500 on order A-1001'",
      ];
      stdout.print(lines.map((line) => [line]));
    });
}

/** Writes all of the starter or none of it, and returns the paths. An existing .env is left alone. */
function writeStarter(folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  const exists = (name: string) => lstatSync(join(folder, name), { throwIfNoEntry: false });
  const taken = Object.keys(STARTER_FILES).filter(exists);
  if (taken.length > 0) {
    throw new Error(
      `Nothing was written, because ${folder} already has ${taken.join(', ')}. ` +
        'Name another folder: `holdpoint init DIR`.',
    );
  }
  const files = exists('.env') ? STARTER_FILES : { ...STARTER_FILES, '.env': ENV_FILE };
  return Object.entries(files).map(([name, text]) => {
    const path = join(folder, name);
    writeFileSync(path, text, { flag: 'wx' });
    return path;
  });
}
