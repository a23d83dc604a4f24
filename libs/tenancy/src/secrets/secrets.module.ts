import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { Module } from '@nestjs/common';
import { SecretValues } from './secret-values';
import { Secrets } from './secrets';

const services = [Secrets, SecretValues];

@Module({
  imports: [AuditModule, DatabaseModule, KeysModule],
  providers: services,
  exports: services,
})
export class SecretsModule {}
