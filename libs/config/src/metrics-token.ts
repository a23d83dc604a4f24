import { createHash, timingSafeEqual } from 'node:crypto';
import type { Settings } from './settings';

/** Whether an `Authorization` header carries `HOLDPOINT_METRICS_TOKEN`. */
export function isMetricsToken(
  authorization: string | undefined,
  { metricsToken }: Settings,
): boolean {
  const [, sent] = /^bearer +(\S+)$/i.exec(authorization ?? '') ?? [];
  if (sent === undefined || metricsToken === undefined) return false;
  return timingSafeEqual(digest(sent), digest(metricsToken));
}

/** Of one length, so that the time of a comparison tells nothing. */
function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
