import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { Settings } from '@holdpoint/config';
import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { connectRedis } from './connect-redis';
import { RUN_QUEUE, type RunJob } from './run-job';

const JOBS_KEPT = 100;

export interface Wake {
  id: string;
  wakeCount: number;
}

/** Wakes workers. PostgreSQL holds the truth, so a wake that is lost is only late. */
@Injectable()
export class RunQueue implements OnApplicationShutdown {
  private readonly logger = new Logger(RunQueue.name);
  private readonly redis: Redis;
  private readonly queue: Queue<RunJob>;
  private readonly unsent: Wake[] = [];
  private sending: Promise<unknown> = Promise.resolve();

  constructor(settings: Settings) {
    this.redis = connectRedis(settings.redisUrl, { enableOfflineQueue: false });
    this.queue = new Queue<RunJob>(RUN_QUEUE, {
      connection: this.redis,
      defaultJobOptions: { removeOnComplete: JOBS_KEPT, removeOnFail: JOBS_KEPT },
      streams: { events: { maxLen: JOBS_KEPT } },
    });
    // The connection reports its own errors.
    this.queue.on('error', () => undefined);
  }

  get isConnected(): boolean {
    return this.redis.status === 'ready';
  }

  /** Never waits and never fails: the sweep wakes again whatever nobody claims. */
  wake(run: Wake): void {
    if (this.isConnected && this.unsent.push(run) === 1) {
      this.sending = Promise.resolve().then(() => this.send());
    }
  }

  boardAdapter(): BullMQAdapter {
    return new BullMQAdapter(this.queue);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.race([this.sending, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    this.redis.disconnect();
  }

  private async send(): Promise<void> {
    const jobs = this.unsent.splice(0).map(({ id, wakeCount }) => ({
      name: 'activate',
      data: { runId: id },
      opts: { jobId: `${id}-${wakeCount}` },
    }));
    try {
      await this.queue.addBulk(jobs);
    } catch (err) {
      this.logger.warn({ err }, 'Could not queue runs; the sweep will wake them');
    }
  }
}
