import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 20;

/** A decision in pieces. Schemas and rules can make each of a thousand calls costly to plan. */
export type Incremental<Decision> = Generator<void, Decision, void>;

/** Summed over all runs, because they share the event loop with the worker's heartbeats. */
let spentMs = 0;
let pause: Promise<void> | undefined;

/** Takes a decision without holding up the process. A long one is given up once `stop` aborts. */
export async function runCooperatively<Decision>(
  pieces: Incremental<Decision>,
  stop: AbortSignal,
): Promise<Decision | undefined> {
  for (let ownMs = 0; ownMs < SLICE_MS || !stop.aborted;) {
    // The run that used up the slice lines up behind those that were waiting, or it would win each time.
    if (spentMs > SLICE_MS) await Promise.resolve();
    while (spentMs > SLICE_MS) await (pause ??= yieldToEventLoop());
    const startedAt = performance.now();
    const piece = pieces.next();
    const ms = performance.now() - startedAt;
    ownMs += ms;
    spentMs += ms;
    if (piece.done) return piece.value;
  }
  return undefined;
}

async function yieldToEventLoop(): Promise<void> {
  await setImmediate();
  spentMs = 0;
  pause = undefined;
}
