import type { Run, RunEvent, ToolCall } from '@holdpoint/client';
import { Transcript } from '@holdpoint/contract';
import { describeCall } from './call-view';
import { stderr, stdout } from './channel';
import { dim, type Line, toLines } from './line';
import { Spinner } from './spinner';

const OPEN: ToolCall['status'][] = ['HELD', 'RUNNING', 'IN_DOUBT'];

/** It keeps the model's lines from passing for the command's own. */
const MARGIN = dim('│ ');

/** Prints each call once it has ended, above a live line that says what the run is doing. */
export class Progress {
  readonly #reported: Set<string>;
  readonly #spinner = new Spinner(stderr);
  readonly #transcript = new Transcript();

  /** @param answer Where the model's text goes as it arrives. Without it, none is shown. */
  constructor(
    private readonly start: Run,
    private readonly answer?: LiveAnswer,
  ) {
    this.#reported = new Set(start.toolCalls.filter(hasEnded).map(({ id }) => id));
    this.update(start);
  }

  update(run: Run): void {
    if (!this.answer?.isOpen) this.#spinner.show(describeActivity(run));
  }

  handleEvent(event: RunEvent): void {
    const { extended } = this.#transcript.push(event);
    if (extended?.kind === 'text') {
      // Events come from the run's beginning, and its earlier steps are not told again.
      if (!this.answer || event.createdAt <= this.start.updatedAt) return;
      this.#spinner.hide();
      this.answer.show(extended.text);
      return;
    }
    if (event.type === 'step_restarted' && this.answer?.isOpen) {
      this.print([[dim('That text was dropped, and the model begins the step again.')]]);
    }
    if (!event.toolCall) return;
    this.answer?.close();
    this.report([event.toolCall]);
  }

  report(calls: ToolCall[]): void {
    const ended = calls.filter((call) => hasEnded(call) && !this.#reported.has(call.id));
    for (const { id } of ended) this.#reported.add(id);
    if (ended.length > 0) this.print(ended.map((call) => describeCall(call, stderr.columns)));
  }

  print(lines: Line[]): void {
    this.answer?.close();
    stderr.print(lines);
  }

  stop(): void {
    this.#spinner.hide();
  }
}

function hasEnded({ status }: ToolCall): boolean {
  return !OPEN.includes(status);
}

function describeActivity({ status, suspension, toolCalls }: Run): string {
  // No event tells of a worker's claim.
  if (status === 'PENDING') return 'Waiting for a worker or the model';
  if (status === 'AWAITING_APPROVAL') return 'Waiting for a decision';
  if (suspension?.reason === 'PAUSED') return 'Its agent is paused';
  if (suspension && suspension.reason !== 'CHILD_RUN') return 'Suspended';
  const running = toolCalls.filter((call) => call.status === 'RUNNING').map(({ name }) => name);
  return running.length > 0 ? `Calling ${running.join(', ')}` : 'Waiting for the model';
}

/** Writes the text of one model step to the terminal as it grows. */
export class LiveAnswer {
  #shown = '';
  #isOpen = false;

  /** Whether the cursor stands in the text, where nothing else may be drawn. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** `text` is the whole of it so far. One that does not continue what is shown starts anew. */
  show(text: string): void {
    // A line break or a character can be split between two deltas, so its first half waits.
    const settled = text.replace(/\p{Cs}$/u, '').trimEnd();
    if (settled === this.#shown) return;
    if (!this.#isOpen || !settled.startsWith(this.#shown)) {
      this.close();
      this.#shown = '';
    }
    const lines = toLines(settled.slice(this.#shown.length));
    const withMargin = (line: Line, index: number) =>
      index === 0 && this.#isOpen ? line : [MARGIN, ...line];
    if (settled) stdout.printOpen(lines.map(withMargin));
    this.#shown = settled;
    this.#isOpen = settled !== '';
  }

  close(): void {
    if (this.#isOpen) stdout.print([[]]);
    this.#isOpen = false;
  }
}
