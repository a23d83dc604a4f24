import { HoldpointError, type ErrorCode } from './error';

/** Pauses that grow by half each time, up to `longestMs`. */
export class Backoff {
  #pauseMs = 25;

  constructor(private readonly longestMs: number) {}

  async pause(): Promise<void> {
    // Jitter keeps clients that lost the server together from coming back together.
    await new Promise((resolve) => setTimeout(resolve, this.#pauseMs * (0.5 + Math.random() / 2)));
    this.#pauseMs = Math.min(this.#pauseMs * 1.5, this.longestMs);
  }
}

export interface RetryPolicy {
  on: readonly ErrorCode[];
  forMs: number;
  signal?: AbortSignal;
}

export async function retrying<Result>(
  attempt: () => Promise<Result>,
  { on, forMs, signal }: RetryPolicy,
): Promise<Result> {
  const deadline = performance.now() + forMs;
  const backoff = new Backoff(2000);
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      const passing = error instanceof HoldpointError && on.includes(error.code);
      if (!passing || performance.now() >= deadline) throw error;
    }
    await backoff.pause();
  }
}
