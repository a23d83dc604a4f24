import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { connectRedis } from './connect-redis';

const JOBS_KEPT = 100;

export interface NewJob<Data> {
  name: string;
  data: Data;
}

/** The sending end of one queue. PostgreSQL holds the truth, so a job that is lost is only late. */
export class JobSender<Data> implements OnApplicationShutdown {
  private readonly logger = new Logger('Queue');
  private readonly redis: Redis;
  private readonly queue: Queue;
  private readonly unsent: NewJob<Data>[] = [];
  private sending: Promise<unknown> = Promise.resolve();

  constructor(name: string, redisUrl: string) {
    this.redis = connectRedis(redisUrl, { enableOfflineQueue: false });
    this.queue = new Queue(name, {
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

  boardAdapter(): BullMQAdapter {
    return new BullMQAdapter(this.queue);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.race([this.sending, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    this.redis.disconnect();
  }

  /** Never waits and never fails: a sweep sends again whatever nobody claims. */
  protected add(job: NewJob<Data>): void {
    if (this.isConnected && this.unsent.push(job) === 1) {
      this.sending = this.sending.then(() => this.send());
    }
  }

  protected countWaiting(): Promise<number> {
    return this.queue.getWaitingCount();
  }

  /** Which jobs of a batch to send. */
  protected admit(jobs: NewJob<Data>[]): Promise<NewJob<Data>[]> {
    return Promise.resolve(jobs);
  }

  private async send(): Promise<void> {
    try {
      const jobs = await this.admit(this.unsent.splice(0));
      if (jobs.length > 0) await this.queue.addBulk(jobs);
    } catch (err) {
      this.logger.warn({ err }, `Could not queue ${this.queue.name}; the sweep will wake them`);
    }
  }
}
