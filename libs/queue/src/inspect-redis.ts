import { Redis } from 'ioredis';
import { RUN_QUEUE } from './run-queue';
import { WEBHOOK_QUEUE } from './webhook-queue';

const TIMEOUT_MS = 5000;

/** Tries once, and writes nothing. */
export async function inspectRedis(url: string) {
  const redis = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => null,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    disconnectTimeout: 0,
  });
  // A command only learns that the connection closed. The event says why.
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    const info = await redis.info();
    const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
    const pausedQueues: string[] = [];
    for (const name of [RUN_QUEUE, WEBHOOK_QUEUE]) {
      if (await redis.hexists(`bull:${name}:meta`, 'paused')) pausedQueues.push(name);
    }
    return {
      version: field('redis_version') ?? '',
      evictionPolicy: field('maxmemory_policy'),
      pausedQueues,
    };
  } catch (error) {
    throw cause ?? error;
  } finally {
    redis.disconnect();
  }
}
