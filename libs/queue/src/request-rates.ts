import { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Redis } from 'ioredis';
import { RateLimiterMemory, RateLimiterRedis, type RateLimiterRes } from 'rate-limiter-flexible';
import { connectRedis } from './redis';

/** A token at its full rate costs Redis this many commands a second. */
const REPORTS_PER_SECOND = 50;

/**
 * Limits each token's requests a second. A process decides from its own count and reports to Redis
 * afterwards, so no request waits for Redis.
 */
@Injectable()
export class RequestRates implements OnApplicationShutdown {
  private readonly perSecond: number;
  private readonly redis: Redis;
  private readonly own: RateLimiterMemory;
  private readonly shared: RateLimiterRedis;

  constructor(settings: Settings) {
    this.perSecond = settings.rateLimit;
    // Reports are dropped rather than piled up for a Redis that is away or frozen.
    this.redis = connectRedis(settings.redisUrl, {
      enableOfflineQueue: false,
      socketTimeout: 2000,
      autoResendUnfulfilledCommands: false,
    });
    const limit = { keyPrefix: 'holdpoint:requests', points: this.perSecond, duration: 1 };
    this.own = new RateLimiterMemory(limit);
    this.shared = new RateLimiterRedis({ ...limit, storeClient: this.redis });
  }

  /** Counts one request, or refuses it. */
  async enforceLimit(tokenId: string): Promise<void> {
    if (this.perSecond === 0) return;
    const { consumedPoints } = await this.own.consume(tokenId).catch((over: unknown) => {
      throw this.toRefusal(over as RateLimiterRes);
    });
    const step = Math.ceil(this.perSecond / REPORTS_PER_SECOND);
    if (consumedPoints % step === 0) this.report(tokenId, step).catch(() => undefined);
  }

  onApplicationShutdown(): void {
    this.redis.disconnect();
  }

  /** A token that went over its limit across processes also waits for the excess. */
  private async report(tokenId: string, requests: number): Promise<void> {
    const { consumedPoints, msBeforeNext } = await this.shared.penalty(tokenId, requests);
    const excessSeconds = consumedPoints / this.perSecond - 1;
    if (excessSeconds > 0) await this.own.block(tokenId, msBeforeNext / 1000 + excessSeconds);
  }

  private toRefusal({ msBeforeNext }: RateLimiterRes): Refusal {
    const retryAfterSeconds = Math.ceil(msBeforeNext / 1000);
    return new Refusal(
      'RATE_LIMITED',
      `This token is over its limit of ${this.perSecond} requests a second. Try again in ${retryAfterSeconds} s.`,
      { retryAfterSeconds },
    );
  }
}
