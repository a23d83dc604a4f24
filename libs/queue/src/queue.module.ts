import { Module } from '@nestjs/common';
import { NoticeListeners, RunNotices } from './run-notices';
import { RunConsumer, RunQueue } from './run-queue';
import { WebhookConsumer, WebhookQueue } from './webhook-queue';

const providers = [
  RunQueue,
  RunConsumer,
  RunNotices,
  NoticeListeners,
  WebhookQueue,
  WebhookConsumer,
];

@Module({ providers, exports: providers })
export class QueueModule {}
