import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { Module } from '@nestjs/common';
import { Webhooks } from './endpoints/webhooks';

/** What members do with webhooks. Every method takes an actor. */
@Module({
  imports: [AuditModule, DatabaseModule, KeysModule],
  providers: [Webhooks],
  exports: [Webhooks],
})
export class WebhooksModule {}
