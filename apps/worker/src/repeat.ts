import { pause } from '@holdpoint/core';
import { Logger } from '@nestjs/common';

const logger = new Logger('Worker');

/** Does a duty at a steady rhythm, never two at once. A spell of failures is logged once. */
export async function repeat(
  name: string,
  { everyMs, until }: { everyMs: number; until: AbortSignal },
  duty: () => Promise<unknown>,
): Promise<void> {
  let isFailing = false;
  while (!until.aborted) {
    const next = pause(everyMs, until);
    try {
      await duty();
      if (isFailing) logger.log(`The ${name} works again`);
      isFailing = false;
    } catch (err) {
      if (!isFailing) logger.warn({ err }, `The ${name} failed, and will be tried again`);
      isFailing = true;
    }
    await next;
  }
}
