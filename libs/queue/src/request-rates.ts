import { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Redis } from 'ioredis';
import { LRUCache } from 'lru-cache';
import { connectRedis } from './redis';

/** A token may run this far ahead of its rate, which is a burst of one second's requests. */
const BURST_MS = 1000;
const SHARE_EVERY_MS = 25;
const REMEMBERED_TOKENS = 100_000;

/** Adds to each token's debt, and answers with the debts. A key lasts until its debt is paid. */
const ADD_DEBTS = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + time[2] / 1000
  local debts = {}
  for i, key in ipairs(KEYS) do
    local debt = math.max((tonumber(redis.call('GET', key)) or 0) - now, 0) + ARGV[i]
    redis.call('SET', key, string.format('%.3f', now + debt), 'PX', math.ceil(debt))
    debts[i] = math.floor(debt)
  end
  return debts`;

/**
 * Each request puts its token in debt by a share of a second, and time pays the debt off. A process
 * decides from its own copy and settles with Redis afterwards, so no request waits for Redis.
 */
@Injectable()
export class RequestRates implements OnApplicationShutdown {
  private readonly redis: Redis;
  private readonly perSecond: number;
  /** When each token's debt is paid, on this process's monotonic clock. */
  private readonly paidAt = new LRUCache<string, number>({
    maxSize: REMEMBERED_TOKENS,
    sizeCalculation: () => 1,
  });
  private readonly unshared = new Map<string, number>();
  private timer?: NodeJS.Timeout;
  private sharingSince?: number;

  constructor(settings: Settings) {
    this.perSecond = settings.rateLimit;
    this.redis = connectRedis(settings.redisUrl, { enableOfflineQueue: false });
  }

  /** Counts one request, or refuses it. A refused request is not counted. */
  admit(tokenId: string): void {
    if (this.perSecond === 0) return;
    const now = performance.now();
    const costMs = 1000 / this.perSecond;
    const debtMs = Math.max((this.paidAt.get(tokenId) ?? 0) - now, 0) + costMs;
    if (debtMs > BURST_MS) throw this.refusal(debtMs - BURST_MS);
    this.paidAt.set(tokenId, now + debtMs);
    this.unshared.set(tokenId, (this.unshared.get(tokenId) ?? 0) + costMs);
    this.shareSoon();
  }

  onApplicationShutdown(): void {
    clearTimeout(this.timer);
    this.redis.disconnect();
  }

  private refusal(waitMs: number): Refusal {
    const retryAfterSeconds = Math.ceil(waitMs / 1000);
    return new Refusal(
      'RATE_LIMITED',
      `This token is over its limit of ${this.perSecond} requests a second. Try again in ${retryAfterSeconds} s.`,
      { retryAfterSeconds },
    );
  }

  private shareSoon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      if (this.sharingSince === undefined) void this.share();
      // Kept through an outage, the counts would come back as a debt that time has already paid.
      else if (performance.now() - this.sharingSince > BURST_MS) this.unshared.clear();
      else this.shareSoon();
    }, SHARE_EVERY_MS).unref();
  }

  /** One exchange at a time, so that nothing piles up for a frozen Redis. */
  private async share(): Promise<void> {
    const [ids, costs] = [[...this.unshared.keys()], [...this.unshared.values()]];
    const keys = ids.map((id) => `holdpoint:rate:${id}`);
    const sentAt = (this.sharingSince = performance.now());
    this.unshared.clear();
    const debts = await this.redis
      .eval(ADD_DEBTS, keys.length, [...keys, ...costs.map(String)])
      .catch(() => []);
    this.sharingSince = undefined;
    for (const [index, id] of ids.entries()) {
      const shared = sentAt + ((debts as number[])[index] ?? 0) + (this.unshared.get(id) ?? 0);
      this.paidAt.set(id, Math.max(shared, this.paidAt.get(id) ?? 0));
    }
  }
}
