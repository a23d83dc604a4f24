import { Logger } from '@nestjs/common';
import { Redis, type RedisOptions } from 'ioredis';

type ConnectOptions = Pick<
  RedisOptions,
  'enableOfflineQueue' | 'socketTimeout' | 'autoResendUnfulfilledCommands'
>;

const logger = new Logger('Redis');

/** Reconnects for ever, and logs an outage once. */
export function connectRedis(url: string, options: ConnectOptions = {}) {
  const redis = new Redis(url, {
    ...options,
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
  });
  let isAway = false;
  redis.on('error', (err) => {
    if (!isAway) logger.warn({ err }, 'Redis is away; runs wait in PostgreSQL until it is back');
    isAway = true;
  });
  redis.on('ready', () => {
    if (isAway) logger.log('Redis is back');
    isAway = false;
  });
  return redis;
}
