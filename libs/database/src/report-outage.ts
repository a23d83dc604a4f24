import { Logger } from '@nestjs/common';

const QUIET_MS = 10_000;

const logger = new Logger('Database');
let reportedAt = -Infinity;

/** Gives the operator the cause, such as a full disk, without a line for each failed statement. */
export function reportOutage(err: unknown): void {
  if (performance.now() - reportedAt < QUIET_MS) return;
  reportedAt = performance.now();
  logger.warn({ err }, 'PostgreSQL is away, or cannot serve');
}
