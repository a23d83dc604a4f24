import { inspectRedis } from '@holdpoint/queue';
import { explainFault } from './connection-fault';
import { type Finding, collectFindings } from './finding';

const OLDEST_VERSION = 7;

const redis = collectFindings('redis');

export async function checkRedis(url: string | undefined): Promise<Finding> {
  if (!url) return redis.warning('REDIS_URL is not set.', 'Run `holdpoint up`, or set REDIS_URL.');
  try {
    const { version, evictionPolicy, pausedQueues } = await inspectRedis(url);
    if (parseInt(version) < OLDEST_VERSION) {
      return redis.failed(`Redis ${version} is too old.`, `Upgrade to ${OLDEST_VERSION} or later.`);
    }
    if (pausedQueues.length > 0) {
      return redis.warning(
        pausedQueues.map((name) => `The queue "${name}" is paused.`).join(' '),
        'Workers take nothing from a paused queue. Resume it in Bull Board, at /admin/queues.',
      );
    }
    if (evictionPolicy && evictionPolicy !== 'noeviction') {
      return redis.warning(
        `Redis ${version} may evict jobs (${evictionPolicy}), which delays runs.`,
        'Set its maxmemory-policy to noeviction.',
      );
    }
    return redis.ok(`Redis ${version}.`);
  } catch (error) {
    return redis.failed(...explainFault(error, 'REDIS_URL'));
  }
}
