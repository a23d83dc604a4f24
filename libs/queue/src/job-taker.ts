import { Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { connectRedis } from './connect-redis';

/** The taking end of one queue. */
export class JobTaker<Data> implements OnApplicationShutdown {
  private readonly logger = new Logger('Queue');
  private redis: Redis | undefined;
  private worker: Worker<Data> | undefined;

  constructor(
    private readonly name: string,
    private readonly redisUrl: string,
    private readonly concurrency: number,
  ) {}

  /** Resolves once Redis answers. */
  async start(handle: (job: Data) => Promise<void>): Promise<void> {
    this.redis = connectRedis(this.redisUrl);
    this.worker = new Worker<Data>(this.name, (job) => handle(job.data), {
      connection: this.redis,
      concurrency: this.concurrency,
      runRetryDelay: 500,
    });
    // A job whose lock went with an emptied Redis is no loss: its work has a lease of its own.
    this.worker.on('error', (err) => this.logger.debug({ err }, 'The queue reported an error'));
    await this.worker.waitUntilReady();
  }

  /**
   * Takes no more jobs; those in hand go on. It closes rather than pauses, because a paused worker
   * still takes the job that it was waiting for. Closing waits for Redis, so nothing waits for it.
   */
  stop(): void {
    this.worker?.close().catch(() => undefined);
  }

  onApplicationShutdown(): void {
    this.redis?.disconnect();
  }
}
