import { join } from 'node:path';
import type { Command } from 'commander';
import { AGENT_FILE, TEST_FILE } from '../init/starter-files';
import { writeStarter } from '../init/write-starter';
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
