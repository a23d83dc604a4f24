import { isAtRest, type Run, type RunStatus } from '@holdpoint/client';
import type { Command } from 'commander';
import { describeCall } from '../output/call-view';
import { stderr, stdout } from '../output/channel';
import { describeOutcome, describeRun, runHeading, runTable } from '../output/run-view';
import { follow, noWaitOption } from '../remote/follow';
import { parseStatuses } from '../remote/option-values';
import { mentionNextPage, withPaging, type PagingOptions } from '../remote/paging';
import { clientCommand, openSession, type ClientOptions } from '../remote/session';

interface ListOptions extends ClientOptions, PagingOptions {
  status?: RunStatus[];
  agent?: string;
  conversation?: string;
}

export function register(program: Command): void {
  const runs = program.command('runs').description('list, show, watch, cancel and retry runs');
  const onOneRun = (name: string) => clientCommand(runs, name).argument('<run>', "the run's id");

  withPaging(clientCommand(runs, 'list'))
    .description('list runs, newest first')
    .option('--status <status>', 'only runs in this status (repeatable)', parseStatuses)
    .option('--agent <name>', 'only runs of this agent')
    .option('--conversation <id>', 'only runs of this conversation')
    .action(list);
  onOneRun('show').description('show a run with its calls and holds').action(show);
  onOneRun('watch')
    .description('follow a run until it finishes or waits')
    .option('--until-finished', 'keep following while it waits')
    .action(watch);
  onOneRun('cancel').description('stop a run and close its holds').action(cancel);
  onOneRun('retry')
    .description('go on with a failed or suspended run from its last checkpoint')
    .addOption(noWaitOption())
    .action(retry);
}

async function list(options: ListOptions): Promise<void> {
  const { client } = openSession(options);
  const page = await client.listRuns(
    { status: options.status, agentName: options.agent, conversationId: options.conversation },
    { first: options.limit, after: options.after },
  );
  if (options.json) stdout.printJson(page.items);
  else if (page.items.length === 0) stderr.print([['No runs.']]);
  else stdout.print(runTable(page.items, stdout.columns));
  mentionNextPage(page);
}

async function show(id: string, options: ClientOptions): Promise<void> {
  const { client, suggest } = openSession(options);
  const run = await client.getRun(id);
  if (options.json) stdout.printJson(run);
  else stdout.print(describeRun(run, suggest, stdout.columns));
}

async function watch(id: string, options: ClientOptions & { untilFinished?: boolean }) {
  const session = openSession(options);
  const run = await session.client.getRun(id);
  const calls = run.toolCalls.map((call) => describeCall(call, stderr.columns));
  const until = options.untilFinished ? ({ finishedAt }: Run) => finishedAt !== null : isAtRest;
  await follow(session, run, [runHeading(run), ...calls], {
    wait: true,
    json: options.json,
    until,
  });
}

async function cancel(id: string, options: ClientOptions): Promise<void> {
  const { client, suggest } = openSession(options);
  const run = await client.cancelRun(id);
  if (options.json) stdout.printJson(run);
  else stdout.print([runHeading(run), ...describeOutcome(run, suggest)]);
}

async function retry(id: string, options: ClientOptions & { wait: boolean }): Promise<void> {
  const session = openSession(options);
  const run = await session.client.retryRun(id);
  await follow(session, run, [runHeading(run)], options);
}
