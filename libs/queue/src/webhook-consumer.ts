import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import { QueueConsumer } from './queue-consumer';
import { WEBHOOK_QUEUE, type WebhookJob } from './webhook-job';

/** A job lasts only for its claim. Few at once leave the database's connections to the runs. */
const CONCURRENCY = 2;

@Injectable()
export class WebhookConsumer extends QueueConsumer<WebhookJob> {
  constructor(settings: Settings) {
    super(WEBHOOK_QUEUE, settings.redisUrl, CONCURRENCY);
  }
}
