import type { ErasureRequest, ErasureResult, Json } from '@holdpoint/client';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { createInterface } from 'node:readline';
import { stderr, stdout } from '../output/channel';
import type { Line } from '../output/line';
import { count } from '../output/quantities';
import { parseJson } from '../remote/options';
import { addClientCommand, openSession, type ClientOptions } from '../remote/session';

interface EraseOptions extends ClientOptions {
  context?: Record<string, Json>;
  agent?: string;
  conversation?: string;
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export function register(program: Command): void {
  addClientCommand(program, 'erase')
    .description('remove for good what finished runs said and did')
    .argument('[run...]', 'ids of runs')
    .option(
      '--context <key=value>',
      'only runs with this text in their context, or key:=JSON (repeatable)',
      parsePair,
    )
    .option('--agent <name>', 'only runs of this agent', parseOnce)
    .option('--conversation <id>', 'only runs of this conversation', parseOnce)
    .addOption(
      new Option('--all', 'every finished run').conflicts(['context', 'agent', 'conversation']),
    )
    .option('--dry-run', 'say how many, and erase nothing')
    .option('--yes', 'do not ask')
    .action(erase);
}

async function erase(ids: string[], options: EraseOptions, command: Command): Promise<void> {
  const { context, agent: agentName, conversation: conversationId, all, dryRun } = options;
  const filter = {
    ...(context && { context }),
    ...(agentName && { agentName }),
    ...(conversationId && { conversationId }),
  };
  if (!all && ids.length === 0 && Object.keys(filter).length === 0) {
    command.error('error: say which runs: ids, --context, --agent, --conversation or --all');
  }
  if (all && ids.length > 0) command.error('error: --all cannot be used with ids of runs');
  const request: ErasureRequest = { filter, all, ...(ids.length > 0 && { agentRunIds: ids }) };
  const { client } = openSession(options);

  if (!dryRun && !options.yes) {
    const expected = await client.eraseRuns({ ...request, dryRun: true });
    if (expected.erased + expected.deferred === 0) {
      report(expected, options);
      return;
    }
    stderr.print(describe(expected, 'Would erase'));
    if (!(await confirm())) throw new Error('Nothing was erased. Answer yes, or give --yes.');
  }
  report(await client.eraseRuns({ ...request, dryRun }), options);
}

function report(result: ErasureResult, { json, dryRun }: EraseOptions): void {
  if (json) stdout.printJson(result);
  else stdout.print(describe(result, dryRun ? 'Would erase' : 'Erased'));
}

function describe({ erased, deferred, skippedUnfinished }: ErasureResult, verb: string): Line[] {
  return [
    `${verb} ${count(erased, 'run')}${erased > 1 ? ', counting sub-agents and forks' : ''}.`,
    deferred > 0 && `Put off until work on them has ended: ${count(deferred, 'run')}.`,
    skippedUnfinished > 0 &&
      `Skipped: ${count(skippedUnfinished, 'unfinished run')}. Cancel or wait, then erase again.`,
  ].flatMap((line) => (line ? [[line]] : []));
}

async function confirm(): Promise<boolean> {
  stderr.print([['This cannot be undone. Erase? (y/N)']]);
  const lines = createInterface({ input: process.stdin });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return !answer.done && /^y(es)?$/i.test(answer.value.trim());
}

function parsePair(text: string, earlier: Record<string, Json> = {}): Record<string, Json> {
  const [, key, isJson, value = ''] = /^([^=]*[^=:])(:)?=(.*)$/s.exec(text) ?? [];
  if (key === undefined)
    throw new InvalidArgumentError('It must be KEY=VALUE, such as customer=c_42.');
  if (Object.hasOwn(earlier, key)) throw new InvalidArgumentError(`${key} is given twice.`);
  refuseEmpty(value);
  return { ...earlier, [key]: isJson ? parseJson(value).value : value };
}

function parseOnce(text: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError('It is given twice.');
  refuseEmpty(text);
  return text;
}

/** With an unquoted variable that is unset, an option takes the next one for its value. */
function refuseEmpty(value: string): void {
  if (value.trim() === '' || value.startsWith('--')) {
    throw new InvalidArgumentError('Its value is missing. Is a variable unset?');
  }
}
