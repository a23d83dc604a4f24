import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { QueueModule } from '@holdpoint/queue';
import { RunWorkModule } from '@holdpoint/runs';
import { Module } from '@nestjs/common';
import { Courier } from './delivering/courier';
import { Outbox } from './delivering/outbox';
import { Payloads } from './payloads/payloads';

/** What workers do with webhooks, across all organizations. It serves no request. */
@Module({
  imports: [DatabaseModule, KeysModule, QueueModule, RunWorkModule],
  providers: [Courier, Outbox, Payloads],
  exports: [Courier, Outbox],
})
export class WebhookDeliveryModule {}
