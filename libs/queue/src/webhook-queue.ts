import { Settings } from '@holdpoint/config';
import { Injectable } from '@nestjs/common';
import { JobSender } from './job-sender';
import { WEBHOOK_QUEUE, type WebhookJob } from './webhook-job';

/** Wakes workers for webhooks, on a queue that no backlog of runs can hold up. */
@Injectable()
export class WebhookQueue extends JobSender<WebhookJob> {
  constructor(settings: Settings) {
    super(WEBHOOK_QUEUE, settings.redisUrl);
  }

  wake(webhookIds: string[]): void {
    for (const webhookId of new Set(webhookIds)) this.add({ name: 'deliver', data: { webhookId } });
  }
}
