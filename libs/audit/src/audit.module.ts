import { KeysModule } from '@holdpoint/keys';
import { Module } from '@nestjs/common';
import { AuditLog } from './audit-log';

@Module({ imports: [KeysModule], providers: [AuditLog], exports: [AuditLog] })
export class AuditModule {}
