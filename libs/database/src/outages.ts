import { pause } from '@holdpoint/core';
import { isDatabaseAway } from './errors';
import { reportOutage } from './report-outage';

/** Tries again for as long as PostgreSQL is away. `work` must be safe to repeat. */
export async function retryWhileDatabaseIsDown<T>(work: () => Promise<T>): Promise<T> {
  for (let delayMs = 50; ; delayMs = Math.min(delayMs * 2, 500)) {
    try {
      return await work();
    } catch (error) {
      if (!isDatabaseAway(error)) throw error;
      reportOutage(error);
      await pause(delayMs);
    }
  }
}
