import { HoldpointError, isAtRest, type HoldpointClient, type RunEvent } from '@holdpoint/client';
import { Transcript } from '@holdpoint/contract';
import { describeError } from '../output/error-view';
import { describeHold } from '../output/hold-view';
import { dim } from '../output/line';
import { askDecision } from './ask-decision';
import { Inbox } from './input/inbox';
import type { ChatIo } from './chat-io';

/** The events of one checkpoint come together, and a question should follow them all. */
const SETTLE_MS = 30;
/** A run can come to rest with no event, as when it waits on a sub-agent. */
const RECHECK_MS = 1000;

export type Outcome = 'completed' | 'failed' | 'cancelled' | 'waiting' | 'running';

const ENDINGS: Partial<Record<RunEvent['type'], Outcome>> = {
  response_completed: 'completed',
  response_failed: 'failed',
  response_cancelled: 'cancelled',
};

/** Shows one run from its first event, and asks about its holds whenever it rests on some. */
export class Turn {
  readonly #events = new Inbox<RunEvent>();
  readonly #transcript = new Transcript();
  readonly #leaving = new AbortController();
  /** Aborted by any event, since the question on the screen may then be stale. */
  #asking = new AbortController();
  #latest: RunEvent | undefined;
  /** Whether the run was found at rest since its latest event. */
  #isResting = false;

  constructor(
    private readonly client: HoldpointClient,
    private readonly runId: string,
    private readonly io: ChatIo,
  ) {}

  /** Resolves when the run ends, when it waits and nobody is there, or when the chat closes. */
  async follow(): Promise<Outcome> {
    const signal = AbortSignal.any([this.#leaving.signal, this.io.controls.closed]);
    const receiving = this.#receive(signal);
    try {
      await this.#present(signal);
    } finally {
      this.#leaving.abort();
      this.io.transcript.print([]);
    }
    const failure = await receiving;
    if (failure) throw failure;
    return (this.#latest && ENDINGS[this.#latest.type]) ?? (this.#mayRest ? 'waiting' : 'running');
  }

  get #mayRest(): boolean {
    return (
      this.#isResting ||
      this.#transcript.openHolds.size > 0 ||
      this.#latest?.type === 'run_suspended'
    );
  }

  async #receive(signal: AbortSignal): Promise<Error | undefined> {
    try {
      for await (const event of this.client.events(this.runId, { signal })) {
        this.#events.put(event);
        this.#asking.abort();
      }
      return undefined;
    } catch (error) {
      return signal.aborted ? undefined : (error as Error);
    } finally {
      this.#events.end();
      this.#asking.abort();
    }
  }

  async #present(signal: AbortSignal): Promise<void> {
    for (let withinMs = RECHECK_MS; ;) {
      const event = await this.#events.take(signal, withinMs);
      if (!event) {
        if (this.#events.isOver || signal.aborted) return;
        this.#asking = new AbortController();
        const next = await this.#attend(AbortSignal.any([signal, this.#asking.signal]));
        if (next === 'leave') return;
        withinMs = next === 'look again' ? SETTLE_MS : RECHECK_MS;
        continue;
      }
      this.#isResting = false;
      this.#latest = event;
      this.#transcript.push(event);
      this.io.transcript.show(event, this.#transcript);
      withinMs = this.#mayRest ? SETTLE_MS : RECHECK_MS;
    }
  }

  /** Deals with one thing that the run waits for. */
  async #attend(signal: AbortSignal): Promise<'leave' | 'wait' | 'look again'> {
    const { input, transcript } = this.io;
    // Safe to ignore: the event stream retries through an outage, and reports a lasting one.
    const run = await this.client.getRun(this.runId).catch(() => undefined);
    if (!run || this.#asking.signal.aborted || !isAtRest(run) || run.finishedAt) return 'wait';
    const wasResting = this.#isResting;
    this.#isResting = true;

    const hold = run.pendingApprovals.find(({ viewerCanDecide }) => viewerCanDecide);
    if (!hold) {
      if (wasResting && input.isAttended) return 'wait';
      const why = run.suspension
        ? 'It goes on once that has changed.'
        : 'It waits for someone else to decide.';
      transcript.print([...run.pendingApprovals.flatMap((each) => describeHold(each)), [dim(why)]]);
      return input.isAttended ? 'wait' : 'leave';
    }

    transcript.print(describeHold(hold));
    const verdict = await askDecision(hold, input, signal);
    if (!verdict) return signal.aborted ? 'wait' : 'leave';
    try {
      const decision = { toolCallId: hold.toolCallId, ...verdict };
      await this.client.decide(this.runId, [decision], { partial: true });
    } catch (error) {
      // Somebody else was quicker, or the answer was refused. The run says what is left to ask.
      if (!(error instanceof HoldpointError)) throw error;
      transcript.print(describeError(error));
    }
    this.#isResting = false;
    return 'look again';
  }
}
