import type { Run, ToolCall } from '@holdpoint/client';
import { describeCall } from './call-view';
import { stderr } from './channel';
import { dim, excerpt, styled } from './line';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const OPEN: ToolCall['status'][] = ['HELD', 'RUNNING', 'IN_DOUBT'];

/** Prints each call once it has ended, above a live line that says what the run is doing. */
export class Progress {
  readonly #reported: Set<string>;
  readonly #timer = setInterval(() => this.#draw(), FRAME_MS);
  #activity: string;
  #frame = 0;

  constructor(start: Run) {
    this.#reported = new Set(start.toolCalls.filter(hasEnded).map(({ id }) => id));
    this.#activity = activityOf(start);
  }

  update(run: Run): void {
    const ended = run.toolCalls.filter((call) => hasEnded(call) && !this.#reported.has(call.id));
    for (const { id } of ended) this.#reported.add(id);
    stderr.print(ended.map((call) => describeCall(call, stderr.columns)));
    this.#activity = activityOf(run);
  }

  stop(): void {
    clearInterval(this.#timer);
    stderr.clearStatus();
  }

  #draw(): void {
    const frame = FRAMES.charAt(this.#frame++ % FRAMES.length);
    // A line that wraps cannot be erased.
    const activity = excerpt(this.#activity, (stderr.columns ?? 80) - 4);
    stderr.showStatus([styled('cyan', frame), dim(` ${activity}`)]);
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
