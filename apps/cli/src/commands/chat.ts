import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ChatOptions } from '../chat/options';

export function register(program: Command): void {
  program
    .command('chat')
    .description('talk to an agent, and decide its held calls')
    .argument('[path]', 'an agent file or folder, to run on a server of its own', existingPath)
    .option('--server <url>', 'the server (default: HOLDPOINT_URL, the login, or the local `up`)')
    .option('--token <token>', "a member's token (default: HOLDPOINT_TOKEN, or the login's)")
    .option('--agent <name>', 'the agent, where there are several')
    .option('-p, --prompt <text>', 'print the answer to this message, and exit', filled)
    .option(
      '--model <model>',
      "with a path, a model; otherwise one of the server's backends",
      filled,
    )
    .option('-c, --continue', 'go on with the latest conversation')
    .addOption(new Option('--resume <id>', 'go on with this conversation').conflicts('continue'))
    .action(async (path: string | undefined, options: ChatOptions, command: Command) => {
      const refuse = (problem: string) => command.error(`error: ${problem}`, { exitCode: 2 });
      if (path !== undefined && (options.server ?? options.token) !== undefined) {
        refuse('a path starts a server of its own, so it takes no --server or --token.');
      }
      const { chat } = await import('../chat/chat.js');
      process.exitCode = await chat({ ...options, path }, refuse);
    });
}

function existingPath(path: string): string {
  if (existsSync(path)) return path;
  throw new InvalidArgumentError('It does not exist. To name an agent of a server, use --agent.');
}

function filled(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It is empty.');
}
