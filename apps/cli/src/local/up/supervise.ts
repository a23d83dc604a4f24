import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 10_000;

export interface Service {
  pid: number;
  exited: Promise<unknown>;
  stop: () => Promise<void>;
}

/**
 * Starts a service, and starts it again whenever it ends. Only the first start may fail.
 * `start` is given the service that it replaces, and must give up when its signal aborts.
 */
export async function supervise<S extends Service>(
  name: string,
  start: (signal: AbortSignal, previous?: S) => Promise<S>,
  { signal, report }: { signal: AbortSignal; report: (progress: string) => void },
): Promise<S> {
  const first = await start(signal);
  const stopped = new AbortController();
  const ending = AbortSignal.any([signal, stopped.signal]);
  let current = first;
  let restarting = Promise.resolve();

  const restart = async () => {
    for (let delay = FIRST_DELAY_MS; !ending.aborted; delay = Math.min(delay * 2, MAX_DELAY_MS)) {
      try {
        await sleep(delay, undefined, { signal: ending });
        const previous = current;
        current = await start(ending, previous);
        report(`${name} (pid ${previous.pid}) ended, and runs again as pid ${current.pid}.`);
        watch();
        return;
      } catch (error) {
        if (error !== ending.reason && (error as Error).name !== 'AbortError') {
          report((error as Error).message);
        }
      }
    }
  };
  const watch = () => void current.exited.then(() => (restarting = restart()));
  watch();

  const stop = async () => {
    stopped.abort();
    await restarting;
    await current.stop();
  };
  return { ...first, stop };
}
