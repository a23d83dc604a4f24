import { Command, CommanderError } from 'commander';
import * as admin from './commands/admin';
import * as agents from './commands/agents';
import * as approvals from './commands/approvals';
import * as audit from './commands/audit';
import * as chat from './commands/chat';
import * as decide from './commands/decide';
import * as doctor from './commands/doctor';
import * as erase from './commands/erase';
import * as init from './commands/init';
import * as login from './commands/login';
import * as pause from './commands/pause';
import * as run from './commands/run';
import * as runs from './commands/runs';
import * as secrets from './commands/secrets';
import * as server from './commands/server';
import * as up from './commands/up';
import * as validate from './commands/validate';
import { stderr } from './output/channel';
import { describeError } from './output/error-view';

const FAILURE = 1;
const WRONG_USAGE = 2;

/** These run `*.agent.ts` files, whose timers and connections would keep the process alive. */
const LOAD_AGENTS = ['validate', 'doctor', 'up', 'chat'];
const LINGER_MS = 500;

/** Each imports what is heavy inside its action, so that no command pays for another. */
const commands = [
  init,
  up,
  chat,
  run,
  runs,
  approvals,
  decide,
  pause,
  agents,
  secrets,
  audit,
  erase,
  login,
  server,
  admin,
  validate,
  doctor,
];

export async function runProgram(argv: string[]): Promise<void> {
  const program = new Command('holdpoint')
    .description('Runs AI agents durably, and stops at the calls that a person must approve.')
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
  for (const command of commands) command.register(program);
  suggestRunsSubcommand(program, argv[2]);

  try {
    await program.parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
  if (LOAD_AGENTS.includes(argv[2] ?? ''))
    setTimeout(() => void exitOnceWritten(), LINGER_MS).unref();
}

async function exitOnceWritten(): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((resolve) => stream.write('', resolve));
  }
  process.exit();
}

/** Commander suggests only among siblings, and would miss `runs cancel` for `cancel`. */
function suggestRunsSubcommand(program: Command, word = ''): void {
  const find = (parent: Command | undefined, name: string) =>
    parent?.commands.find((command) => command.name() === name);
  if (!find(find(program, 'runs'), word)) return;
  program
    .showSuggestionAfterError(false)
    .showHelpAfterError(`Did you mean \`holdpoint runs ${word}\`?`);
}

function report(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  stderr.print(describeError(error));
  return FAILURE;
}
