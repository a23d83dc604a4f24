import { createParser } from 'eventsource-parser';
import { Backoff, isPassing, type RetryPolicy } from './backoff';
import { isEnding, parseEvent, type RunEvent } from './run-event';

const LONGEST_PAUSE_MS = 2000;

export interface EventOptions {
  /** The sequence of the last event that you already have. */
  after?: number;
  signal?: AbortSignal;
}

interface EventSource {
  /** The text of one connection. */
  connect(after: number): AsyncIterable<string>;
  isFinished(): Promise<boolean>;
}

/** Joins as many connections as it takes into one sequence, with no gap or repeat. */
export async function* resumeEvents(
  source: EventSource,
  after: number,
  policy: RetryPolicy,
): AsyncGenerator<RunEvent, void> {
  let sequence = after;
  let backoff = new Backoff(LONGEST_PAUSE_MS);
  let failingSince: number | undefined;
  let wasFinished = false;

  for (;;) {
    const arrived: RunEvent[] = [];
    const parser = createParser({ onEvent: ({ data }) => arrived.push(parseEvent(data)) });
    let last: RunEvent | undefined;
    try {
      for await (const text of source.connect(sequence)) {
        failingSince = undefined;
        parser.feed(text);
        for (last of arrived.splice(0)) {
          policy.signal?.throwIfAborted();
          sequence = last.sequence;
          yield last;
        }
      }
      // A server that shuts down ends its streams too. An empty one is the end only if the run
      // had finished before it was opened.
      if (last ? isEnding(last) : wasFinished) return;
      wasFinished = await source.isFinished();
    } catch (error) {
      policy.signal?.throwIfAborted();
      failingSince ??= performance.now();
      if (!isPassing(error, policy, failingSince)) throw error;
    }
    if (last) backoff = new Backoff(LONGEST_PAUSE_MS);
    await backoff.pause(policy.signal);
  }
}
