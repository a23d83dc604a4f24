import type { WaitingRun } from '@holdpoint/client';
import type { Command } from 'commander';
import { stderr, stdout } from '../output/channel';
import { describeOpenHolds } from '../output/hold-view';
import { dim, toExcerpt, type Line } from '../output/line';
import { formatAge } from '../output/quantities';
import { runHeading } from '../output/run-view';
import type { Suggest } from '../output/suggestion';
import { printNextPageHint, addPagingOptions, type PagingOptions } from '../remote/options';
import { addClientCommand, openSession, type ClientOptions } from '../remote/session';

export function register(program: Command): void {
  addPagingOptions(addClientCommand(program, 'approvals'))
    .description('list the held calls that you may decide')
    .action(async (options: ClientOptions & PagingOptions) => {
      const { client, suggest } = openSession(options);
      const page = await client.listApprovals({ first: options.limit, after: options.after });
      if (options.json) stdout.printJson(page.items);
      else if (page.items.length === 0) stderr.print([['Nothing waits for your decision.']]);
      else stdout.print(page.items.flatMap((run) => [[], ...describe(run, suggest)]).slice(1));
      printNextPageHint(page);
    });
}

function describe(run: WaitingRun, suggest: Suggest): Line[] {
  return [
    runHeading(run),
    [dim(`${run.startedBy.email}, ${formatAge(run.createdAt)}: `), toExcerpt(run.message, 200)],
    ...describeOpenHolds(run, suggest),
  ];
}
