import { existsSync } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ChatOptions } from '../chat/options';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function register(program: Command): void {
  program
    .command('chat')
    .description('talk to an agent, and decide its held calls')
    .argument('[path]', 'an agent file or folder, to run on a server of its own', parseExistingPath)
    .option('--server <url>', 'the server (default: HOLDPOINT_URL, the login, or the local `up`)')
    .option('--token <token>', "a member's token (default: HOLDPOINT_TOKEN, or the login's)")
    .option('--agent <name>', 'the agent, where there are several')
    .option(
      '-p, --prompt <text>',
      'print the answer to this message (- reads it from stdin), and exit',
      parseNonEmpty,
    )
    .option(
      '--model <model>',
      "with a path, a model; otherwise one of the server's backends",
      parseNonEmpty,
    )
    .option('-c, --continue', 'go on with the latest conversation')
    .addOption(
      new Option('--resume <id>', 'go on with this conversation')
        .argParser(parseConversationId)
        .conflicts('continue'),
    )
    .action(async (path: string | undefined, options: ChatOptions, command: Command) => {
      const refuse = (problem: string) => command.error(`error: ${problem}`, { exitCode: 2 });
      if (path !== undefined && (options.server ?? options.token) !== undefined) {
        refuse('a path starts a server of its own, so it takes no --server or --token.');
      }
      const prompt =
        options.prompt === '-' ? (await readAll(process.stdin)).trimEnd() : options.prompt;
      if (prompt === '') refuse('-p - reads the message from standard input, which was empty.');
      const { runChat } = await import('../chat/chat.js');
      process.exitCode = await runChat({ ...options, path, prompt }, refuse);
    });
}

function parseExistingPath(path: string): string {
  if (existsSync(path)) return path;
  throw new InvalidArgumentError('It does not exist. To name an agent of a server, use --agent.');
}

function parseConversationId(text: string): string {
  if (UUID.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError('It must be the whole id that a chat prints when it closes.');
}

function parseNonEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It is empty.');
}
