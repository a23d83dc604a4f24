import type { DeliveryOutcome } from './outbox';
import type { WebhookResponse } from './post';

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
/** Ten such waits still end before a delivery is pruned. */
const LONGEST_RETRY_AFTER = 12 * HOUR;
/** Parts the deliveries that one outage failed together. */
const JITTER = 0.1;

/** `attempt` counts from 1. */
export function toDeliveryOutcome(
  { statusCode = 0, retryAfter }: WebhookResponse,
  attempt: number,
): DeliveryOutcome {
  if (statusCode >= 200 && statusCode < 300) return { status: 'DELIVERED' };
  const pause = PAUSES[attempt - 1];
  if (pause === undefined) return { status: 'FAILED' };
  const wait = Math.max(pause, Math.min(parseRetryAfter(retryAfter), LONGEST_RETRY_AFTER));
  return { status: 'PENDING', retryInSeconds: wait * (1 + Math.random() * JITTER) };
}

/** The header is a number of seconds or a date. Anything else asks for no wait. */
function parseRetryAfter(retryAfter = ''): number {
  if (/^\d+$/.test(retryAfter.trim())) return Number(retryAfter);
  return (Date.parse(retryAfter) - Date.now()) / 1000 || 0;
}
