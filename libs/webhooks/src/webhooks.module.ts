import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { RunWorkModule } from '@holdpoint/runs';
import { Module } from '@nestjs/common';
import { Outbox } from './delivering/outbox';
import { WebhookSender } from './delivering/webhook-sender';
import { Webhooks } from './endpoints/webhooks';
import { PayloadBuilder } from './payloads/payload-builder';

/** What members do with webhooks. Every method takes an actor. */
@Module({
  imports: [AuditModule, DatabaseModule, KeysModule],
  providers: [Webhooks],
  exports: [Webhooks],
})
export class WebhooksModule {}

/** What workers do with webhooks, across all organizations. It serves no request. */
@Module({
  imports: [DatabaseModule, KeysModule, QueueModule, RunWorkModule],
  providers: [WebhookSender, Outbox, PayloadBuilder],
  exports: [WebhookSender, Outbox],
})
export class WebhookDeliveryModule {}
