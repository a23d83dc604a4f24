import { Backoff } from './backoff';
import { isAtRest, type Run } from './run';

const LONGEST_PAUSE_MS = 500;

export interface WatchOptions {
  /** Where to stop. By default, when the run is finished or waits. */
  until?: (run: Run) => boolean;
  signal?: AbortSignal;
}

interface RunSource {
  read(): Promise<Run>;
  /** Cheap to ask for, and different whenever the run is. */
  revision(): Promise<string>;
}

/** The only place where the client asks repeatedly whether a run has changed. */
export async function* watch(
  source: RunSource,
  until: (run: Run) => boolean = isAtRest,
): AsyncGenerator<Run, Run> {
  // The revision is taken before the read, so that a change between the two is not missed.
  let revision = await source.revision();
  for (;;) {
    const run = await source.read();
    yield run;
    if (until(run)) return run;

    const seen = revision;
    const backoff = new Backoff(LONGEST_PAUSE_MS);
    while (revision === seen) {
      await backoff.pause();
      revision = await source.revision();
    }
  }
}
