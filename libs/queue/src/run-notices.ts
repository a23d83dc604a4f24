import { Settings } from '@holdpoint/config';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Redis } from 'ioredis';
import { connectRedis } from './connect-redis';
import { CANCELS, CHANGES, encodeNotices, EVERYTHING, type RunNotice } from './notice';

/** Tells every process which runs have changed. Call it only after the commit. */
@Injectable()
export class RunNotices implements OnApplicationShutdown {
  private readonly redis: Redis;
  private readonly unsent = { [CHANGES]: [] as RunNotice[], [CANCELS]: [] as RunNotice[] };
  private hasDropped = false;

  constructor(settings: Settings) {
    this.redis = connectRedis(settings.redisUrl, { enableOfflineQueue: false });
    // Listeners may have been back before this connection, and so missed what it dropped.
    this.redis.on('ready', () => {
      if (!this.hasDropped) return;
      this.hasDropped = false;
      this.publish(CHANGES, EVERYTHING);
    });
  }

  /** Never waits and never fails: a listener that misses a notice is only late. */
  changed(run: RunNotice): void {
    this.gather(CHANGES, run);
  }

  /** Has a channel of its own, so that workers need not listen to every change. */
  cancelled(run: RunNotice): void {
    this.gather(CANCELS, run);
  }

  onApplicationShutdown(): void {
    this.redis.disconnect();
  }

  private gather(channel: keyof typeof this.unsent, run: RunNotice): void {
    const batch = this.unsent[channel];
    if (batch.push(run) > 1) return;
    // Runs once the promises that one commit settled have all been heard.
    process.nextTick(() => this.publish(channel, encodeNotices(batch.splice(0))));
  }

  private publish(channel: string, message: string): void {
    this.redis.publish(channel, message).catch(() => (this.hasDropped = true));
  }
}
