import { DatabaseModule, SecretEntity } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { TenancyModule } from '../tenancy.module';
import { SecretValues } from './secret-values';
import { Secrets } from './secrets';

const services = [Secrets, SecretValues];

@Module({
  imports: [DatabaseModule, KeysModule, TenancyModule, TypeOrmModule.forFeature([SecretEntity])],
  providers: services,
  exports: services,
})
export class SecretsModule {}
