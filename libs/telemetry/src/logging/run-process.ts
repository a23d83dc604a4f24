import { loadSettings, type Settings } from '@holdpoint/config';
import type { LoggerService } from '@nestjs/common';
import { createLogger, summarizeError } from './logger';

/** How long closing connections may take, beyond the drain time. */
const CLOSE_MS = 5000;
/** The local databases end with their supervisor, so an orphan has nowhere to drain to. */
const ORPHAN_MS = 2000;

type Stop = () => Promise<unknown>;
type Start = (settings: Settings, logger: LoggerService) => Promise<Stop>;

/**
 * The life of an API or worker process. `start` resolves, once it serves, to the function that
 * stops it. Give Nest `{ logger, abortOnError: false }`, so that a failed start ends up here.
 */
export function runProcess(start: Start): void {
  serve(start).catch((error: unknown) => {
    process.stderr.write(`holdpoint: ${describeFailure(error)}\n`);
    process.exit(1);
  });
}

async function serve(start: Start): Promise<never> {
  const settings = loadSettings();
  const logger = createLogger(settings);
  process.on('uncaughtException', (err) => {
    logger.fatal?.({ err }, 'Stopping after an uncaught error', 'Process');
    process.exit(1);
  });

  const ending = endRequested(settings.drainMs + CLOSE_MS);
  // A signal also ends a start that is still waiting for a server: it has no work to drain yet.
  const stop = await Promise.race([start(settings, logger), ending]);
  await ending;
  await stop?.();
  process.exit(0);
}

/** Signals may repeat: a terminal and npm each pass on the same Ctrl-C. */
function endRequested(limitMs: number): Promise<undefined> {
  return new Promise((resolve) => {
    const endWithin = (ms: number) => {
      setTimeout(() => {
        process.stderr.write(`holdpoint: Could not stop cleanly within ${ms} ms.\n`);
        process.exit(1);
      }, ms);
      resolve(undefined);
    };
    process.on('SIGTERM', () => endWithin(limitMs));
    process.on('SIGINT', () => endWithin(limitMs));
    process.on('disconnect', () => endWithin(ORPHAN_MS));
    // The supervisor may have died while this process was loading.
    if (process.send && !process.connected) endWithin(ORPHAN_MS);
  });
}

function describeFailure(error: unknown): string {
  const { message, code } = summarizeError(error);
  if (code !== 'EADDRINUSE') return message;
  return `Port ${(error as { port: number }).port} is in use. Stop what listens there, or choose another.`;
}
