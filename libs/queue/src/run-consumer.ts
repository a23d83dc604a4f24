import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import { QueueConsumer } from './queue-consumer';
import { RUN_QUEUE, type RunJob } from './run-job';

/** Takes runs off the queue, as many at once as the worker has slots. */
@Injectable()
export class RunConsumer extends QueueConsumer<RunJob> {
  constructor(settings: Settings) {
    super(RUN_QUEUE, settings.redisUrl, settings.concurrency);
  }
}
