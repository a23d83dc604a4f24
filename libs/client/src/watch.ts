import { isDelta, type RunEvent } from '@holdpoint/contract';
import { isAtRest, type Run } from './run';

/** A run can come to rest with no event, as when it waits on a sub-agent. */
const RECHECK_MS = 1000;

export interface WatchOptions {
  /** Where to stop. By default, when the run is finished or waits. */
  until?: (run: Run) => boolean;
  /** Gets the run's events from the first on, for as long as the watch lasts. */
  onEvent?: (event: RunEvent) => void;
  signal?: AbortSignal;
}

interface RunSource {
  read(): Promise<Run>;
  events(signal: AbortSignal): AsyncIterable<RunEvent>;
}

/** Reads the run again after events, once for all that came meanwhile, and after a silence. */
export async function* watch(
  source: RunSource,
  { until = isAtRest, onEvent, signal }: WatchOptions,
): AsyncGenerator<Run, Run> {
  let run = await source.read();
  yield run;
  if (until(run)) return run;

  const left = new AbortController();
  const events = source.events(signal ? AbortSignal.any([signal, left.signal]) : left.signal);
  let change = createLatch();
  const stream = { hasStopped: false };
  const listening = (async () => {
    // From the first event on, so that a change just after the first read is not missed.
    for await (const event of events) {
      onEvent?.(event);
      if (!isDelta(event)) change.open();
    }
  })();
  const wake = () => change.open();
  const stop = () => {
    stream.hasStopped = true;
    wake();
  };
  listening.then(stop, stop);

  try {
    for (;;) {
      const timer = setTimeout(wake, RECHECK_MS);
      await change.opened;
      clearTimeout(timer);
      change = createLatch();
      const isLast = stream.hasStopped;
      if (isLast) await listening;
      const before = JSON.stringify(run);
      run = await source.read();
      if (JSON.stringify(run) !== before) yield run;
      if (until(run)) return run;
      if (isLast) break;
    }
  } finally {
    left.abort();
  }
  // The stream ended with the run, so one that is unfinished now was retried in between.
  return run.finishedAt === null ? yield* watch(source, { until, signal }) : run;
}

function createLatch(): { opened: Promise<void>; open: () => void } {
  let open = (): void => undefined;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
