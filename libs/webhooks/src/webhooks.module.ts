import { DatabaseModule, WebhookDeliveryEntity, WebhookEntity } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { TenancyModule } from '@holdpoint/tenancy';
import { RunStoreModule } from '@holdpoint/run-store';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Outbox } from './delivering/outbox';
import { WebhookSender } from './delivering/webhook-sender';
import { Webhooks } from './endpoints/webhooks';
import { PayloadBuilder } from './payloads/payload';

/** What members do with webhooks. Every method takes an actor. */
@Module({
  imports: [
    KeysModule,
    TenancyModule,
    TypeOrmModule.forFeature([WebhookEntity, WebhookDeliveryEntity]),
  ],
  providers: [Webhooks],
  exports: [Webhooks],
})
export class WebhooksModule {}

/** What workers do with webhooks, across all organizations. It serves no request. */
@Module({
  imports: [DatabaseModule, KeysModule, QueueModule, RunStoreModule],
  providers: [WebhookSender, Outbox, PayloadBuilder],
  exports: [WebhookSender, Outbox],
})
export class WebhookDeliveryModule {}
