import { isAtRest, type Run, type RunStatus } from '@holdpoint/client';
import { Option } from 'commander';
import { stderr, stdout } from '../output/channel';
import { linesOf, type Line } from '../output/line';
import { Progress } from '../output/progress';
import { answerOf, describeOutcome } from '../output/run-view';
import type { Session } from './session';

const EXIT_INTERRUPTED = 130;

const EXIT_CODES: Record<RunStatus, number> = {
  PENDING: 0,
  RUNNING: 0,
  COMPLETED: 0,
  FAILED: 1,
  CANCELLED: 1,
  AWAITING_APPROVAL: 3,
  SUSPENDED: 3,
};

export interface FollowOptions {
  wait: boolean;
  json?: boolean;
  until?: (run: Run) => boolean;
}

export const noWaitOption = () => new Option('--no-wait', 'do not follow the run');

/** Shows progress on stderr and the answer on stdout, and sets the exit code by the outcome. */
export async function follow(
  session: Session,
  start: Run,
  introduction: Line[],
  { wait, json, until = isAtRest }: FollowOptions,
): Promise<void> {
  process.once('SIGINT', () => leave(start, session));
  stderr.print(introduction);
  const run = wait && !until(start) ? await showProgress(start, until, session) : start;

  if (json) stdout.printJson(run);
  else if (run.status === 'COMPLETED') stdout.print(linesOf(answerOf(run)));
  else if (!wait) stdout.print([[run.id]]);
  stderr.print(describeOutcome(run, session.suggest));
  process.exitCode = EXIT_CODES[run.status];
}

async function showProgress(start: Run, until: (run: Run) => boolean, { client }: Session) {
  const progress = new Progress(start);
  try {
    let latest = start;
    for await (latest of client.watchRun(start.id, { until })) progress.update(latest);
    return latest;
  } finally {
    progress.stop();
  }
}

function leave({ id }: Run, { suggest }: Session): never {
  stderr.print([
    [],
    ['The run goes on. Follow it with ', suggest('runs', 'watch', id)],
    ['Stop it with ', suggest('runs', 'cancel', id)],
  ]);
  process.exit(EXIT_INTERRUPTED);
}
