import { Settings } from '@holdpoint/config';
import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { connectRedis } from './connect-redis';
import { RUN_QUEUE, type RunJob } from './run-job';

/** Takes jobs off the queue, as many at once as the worker has slots. */
@Injectable()
export class RunConsumer implements OnApplicationShutdown {
  private readonly logger = new Logger(RunConsumer.name);
  private redis: Redis | undefined;
  private worker: Worker<RunJob> | undefined;

  constructor(private readonly settings: Settings) {}

  /** Resolves once Redis answers. */
  async start(activate: (runId: string) => Promise<void>): Promise<void> {
    this.redis = connectRedis(this.settings.redisUrl);
    this.worker = new Worker<RunJob>(RUN_QUEUE, (job) => activate(job.data.runId), {
      connection: this.redis,
      concurrency: this.settings.concurrency,
      runRetryDelay: 500,
    });
    // A job whose lock went with an emptied Redis is no loss: its run has a lease of its own.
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
