import {
  isAtRest,
  isFinished,
  type HoldpointClient,
  type Run,
  type RunStatus,
} from '@holdpoint/client';
import { Option } from 'commander';
import { stderr, stdout } from '../output/channel';
import { toLines, type Line } from '../output/line';
import { LiveAnswer, Progress } from '../output/progress';
import { describeOutcome, describeStuckChild } from '../output/outcome-view';
import { formatAnswer } from '../output/run-view';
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
  /** Stays through the run's waits. */
  untilFinished?: boolean;
}

export const createNoWaitOption = () => new Option('--no-wait', 'do not follow the run');

/** Shows progress on stderr and the answer on stdout, and sets the exit code by the outcome. */
export async function follow(
  session: Session,
  start: Run,
  introduction: Line[],
  options: FollowOptions,
): Promise<void> {
  const { wait, json } = options;
  process.once('SIGINT', () => detach(start, session));
  stderr.print(introduction);
  const answer = wait && !json && stdout.isTerminal ? new LiveAnswer() : undefined;
  const run = wait ? await showProgress(session, start, options, answer) : start;

  const hasText = run.status === 'COMPLETED' || run.status === 'AWAITING_APPROVAL';
  if (answer) {
    if (hasText) answer.show(formatAnswer(run));
    answer.close();
  } else if (json) stdout.printJson(run);
  else if (run.status === 'COMPLETED') stdout.print(toLines(formatAnswer(run)));
  else if (!wait) stdout.print([[run.id]]);
  stderr.print(describeOutcome(answer ? { ...run, text: '' } : run, session.suggest));
  process.exitCode = EXIT_CODES[run.status];
}

/** Prints each event as a line of JSON until the run has finished. */
export async function printEvents(session: Session, start: Run, after: number): Promise<void> {
  process.once('SIGINT', () => detach(start, session));
  for await (const event of session.client.events(start.id, { after })) stdout.printJson(event, 0);
  process.exitCode = EXIT_CODES[(await session.client.getRun(start.id)).status];
}

async function showProgress(
  { client, suggest }: Session,
  start: Run,
  { untilFinished }: FollowOptions,
  answer?: LiveAnswer,
): Promise<Run> {
  const until = untilFinished ? isFinished : isAtRest;
  if (until(start)) return start;

  const progress = new Progress(start, answer);
  const left = new AbortController();
  const { signal } = left;
  const children = new SubAgentWatcher(client, signal, (child) => {
    if (signal.aborted) return;
    progress.print(describeStuckChild(child, suggest));
    if (!untilFinished) left.abort();
  });

  let run = start;
  try {
    const onEvent = progress.handleEvent.bind(progress);
    for await (run of client.watchRun(start.id, { until, onEvent, signal })) {
      progress.update(run);
      children.watchChildren(run);
    }
  } catch (error) {
    if (!signal.aborted) {
      answer?.close();
      throw error;
    }
    run = await client.getRun(start.id);
  } finally {
    left.abort();
    progress.stop();
  }
  progress.report(run.toolCalls);
  return run;
}

function detach({ id }: Run, { suggest }: Session): never {
  stderr.print([
    [],
    ['The run goes on. Follow it with ', suggest('runs', 'watch', id)],
    ['Stop it with ', suggest('runs', 'cancel', id)],
  ]);
  process.exit(EXIT_INTERRUPTED);
}

/** A parent has no event for a sub-agent that gets suspended, so each is watched itself. */
class SubAgentWatcher {
  readonly #watched = new Set<string>();

  constructor(
    private readonly client: HoldpointClient,
    private readonly signal: AbortSignal,
    private readonly onStuck: (child: Run) => void,
  ) {}

  watchChildren({ children }: Run): void {
    for (const { id, status } of children) {
      if (status === 'COMPLETED' || status === 'CANCELLED' || this.#watched.has(id)) continue;
      this.#watched.add(id);
      // This only adds an explanation. A lost server or token fails the parent's watch too.
      this.#watch(id).catch(() => undefined);
    }
  }

  async #watch(id: string): Promise<void> {
    let wasStuck = false;
    for await (const run of this.client.watchRun(id, { until: isFinished, signal: this.signal })) {
      const isStuck = run.suspension !== null && run.suspension.reason !== 'CHILD_RUN';
      if (isStuck && !wasStuck) this.onStuck(run);
      wasStuck = isStuck;
      this.watchChildren(run);
    }
  }
}
