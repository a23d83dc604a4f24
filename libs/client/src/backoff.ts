import { HoldpointError, type ErrorCode } from './error';

/** Pauses that grow by half each time, up to `longestMs`. */
export class Backoff {
  #pauseMs = 25;

  constructor(private readonly longestMs: number) {}

  /** Pauses for `askedMs` longer. An abort cuts the pause short, and throws its reason. */
  async pause(signal?: AbortSignal, askedMs = 0): Promise<void> {
    signal?.throwIfAborted();
    await new Promise<void>((resolve) => {
      const end = () => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', end);
        resolve();
      };
      // Jitter keeps clients that lost the server together from coming back together.
      const timer = setTimeout(end, askedMs + this.#pauseMs * (0.5 + Math.random() / 2));
      signal?.addEventListener('abort', end);
    });
    signal?.throwIfAborted();
    this.#pauseMs = Math.min(this.#pauseMs * 1.5, this.longestMs);
  }
}

export interface RetryPolicy {
  on: readonly ErrorCode[];
  forMs: number;
  signal?: AbortSignal;
}

/** False too if the server asks for a wait that would end after the policy's time is up. */
export function isRetryable(
  error: unknown,
  { on, forMs }: RetryPolicy,
  sinceMs: number,
): error is HoldpointError {
  const isListed = error instanceof HoldpointError && on.includes(error.code);
  return isListed && performance.now() - sinceMs + (error.retryAfterMs ?? 0) < forMs;
}

export async function retry<Result>(
  attempt: () => Promise<Result>,
  policy: RetryPolicy,
): Promise<Result> {
  const sinceMs = performance.now();
  const backoff = new Backoff(2000);
  policy.signal?.throwIfAborted();
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isRetryable(error, policy, sinceMs)) throw error;
      await backoff.pause(policy.signal, error.retryAfterMs);
    }
  }
}
