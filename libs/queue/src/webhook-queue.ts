import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import { QueueConsumer } from './queue-consumer';
import { QueueProducer } from './queue-producer';

export const WEBHOOK_QUEUE = 'webhooks';

/** Only a hint that a webhook has deliveries due. The claim in PostgreSQL decides who sends them. */
interface WebhookJob {
  webhookId: string;
}

/** Wakes workers for webhooks, on a queue that no backlog of runs can hold up. */
@Injectable()
export class WebhookQueue extends QueueProducer<WebhookJob> {
  constructor(settings: Settings) {
    super(WEBHOOK_QUEUE, 'deliver', settings.redisUrl);
  }

  wake(webhookIds: string[]): void {
    for (const webhookId of new Set(webhookIds)) this.add({ webhookId });
  }
}

/** A job lasts only for its claim. Few at once leave the database's connections to the runs. */
const CONCURRENCY = 2;

@Injectable()
export class WebhookConsumer extends QueueConsumer<WebhookJob> {
  constructor(settings: Settings) {
    super(WEBHOOK_QUEUE, settings.redisUrl, CONCURRENCY);
  }

  start(handle: (job: WebhookJob) => Promise<void>): Promise<void> {
    return this.consume(({ data }) => handle(data));
  }
}
