import { Redis } from 'ioredis';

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
    return { version: field('redis_version') ?? '', evictionPolicy: field('maxmemory_policy') };
  } catch (error) {
    throw cause ?? error;
  } finally {
    redis.disconnect();
  }
}
