import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { Module } from '@nestjs/common';
import { Authenticator } from './authenticator';
import { Members } from './members';
import { Organizations } from './organizations';
import { Tokens } from './tokens';

const services = [Authenticator, Members, Organizations, Tokens];

@Module({ imports: [AuditModule, DatabaseModule], providers: services, exports: services })
export class TenancyModule {}
