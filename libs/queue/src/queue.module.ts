import { Module } from '@nestjs/common';
import { NoticeListeners } from './notice-listeners';
import { RunConsumer } from './run-consumer';
import { RunNotices } from './run-notices';
import { RunQueue } from './run-queue';
import { WebhookConsumer } from './webhook-consumer';
import { WebhookQueue } from './webhook-queue';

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
