import type { Run, ToolCall } from '@holdpoint/client';
import { describeCall } from './call-view';
import { stderr } from './channel';
import { Spinner } from './spinner';

const OPEN: ToolCall['status'][] = ['HELD', 'RUNNING', 'IN_DOUBT'];

/** Prints each call once it has ended, above a live line that says what the run is doing. */
export class Progress {
  readonly #reported: Set<string>;
  readonly #spinner = new Spinner(stderr);

  constructor(start: Run) {
    this.#reported = new Set(start.toolCalls.filter(hasEnded).map(({ id }) => id));
    this.#spinner.show(activityOf(start));
  }

  update(run: Run): void {
    const ended = run.toolCalls.filter((call) => hasEnded(call) && !this.#reported.has(call.id));
    for (const { id } of ended) this.#reported.add(id);
    stderr.print(ended.map((call) => describeCall(call, stderr.columns)));
    this.#spinner.show(activityOf(run));
  }

  stop(): void {
    this.#spinner.hide();
  }
}

function hasEnded({ status }: ToolCall): boolean {
  return !OPEN.includes(status);
}

function activityOf({ status, suspension, toolCalls }: Run): string {
  if (status === 'PENDING') return 'Waiting for a worker';
  if (status === 'AWAITING_APPROVAL') return 'Waiting for a decision';
  if (suspension && suspension.reason !== 'CHILD_RUN') return 'Suspended';
  const running = toolCalls.filter((call) => call.status === 'RUNNING').map(({ name }) => name);
  return running.length > 0 ? `Calling ${running.join(', ')}` : 'Waiting for the model';
}
