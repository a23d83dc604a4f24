import { isEnding, type RunEvent } from '@holdpoint/contract';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { Backoff, isRetryable, type RetryPolicy } from './backoff';
import { HoldpointError, toErrorCode } from './error';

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
    const arrived: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => arrived.push(message) });
    let last: RunEvent | undefined;
    let askedMs: number | undefined;
    try {
      for await (const text of source.connect(sequence)) {
        parser.feed(text);
        for (const { event, data } of arrived.splice(0)) {
          if (event === 'error') throw toStreamError(data);
          last = JSON.parse(data) as RunEvent;
          failingSince = undefined;
          policy.signal?.throwIfAborted();
          sequence = last.sequence;
          yield last;
        }
        failingSince = undefined;
      }
      // A proxy may end a stream early. An empty one is the end only if the run
      // had finished before it was opened.
      if (last ? isEnding(last) : wasFinished) return;
      wasFinished = await source.isFinished();
    } catch (error) {
      policy.signal?.throwIfAborted();
      failingSince ??= performance.now();
      if (!isRetryable(error, policy, failingSince)) throw error;
      askedMs = error.retryAfterMs;
    }
    if (last) backoff = new Backoff(LONGEST_PAUSE_MS);
    await backoff.pause(policy.signal, askedMs);
  }
}

/** Once a stream has answered 200, the server can only report an error as its last event. */
function toStreamError(data: string): HoldpointError {
  const { error } = JSON.parse(data) as { error: { code: unknown; message: string } };
  return new HoldpointError(toErrorCode(error.code), error.message);
}
