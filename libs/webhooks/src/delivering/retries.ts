import type { Settlement } from './outbox';
import type { Answer } from './post';

const MINUTE = 60;
const HOUR = 60 * MINUTE;
const PAUSES = [
  1,
  5,
  30,
  2 * MINUTE,
  10 * MINUTE,
  30 * MINUTE,
  HOUR,
  4 * HOUR,
  8 * HOUR,
  12 * HOUR,
];
/** Parts the deliveries that one outage failed together. */
const JITTER = 0.1;

/** `attempt` counts from 1. */
export function settlementOf({ statusCode = 0 }: Answer, attempt: number): Settlement {
  if (statusCode >= 200 && statusCode < 300) return { status: 'DELIVERED' };
  const pause = PAUSES[attempt - 1];
  if (pause === undefined) return { status: 'FAILED' };
  return { status: 'PENDING', retryInSeconds: pause * (1 + Math.random() * JITTER) };
}
