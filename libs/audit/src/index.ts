export { AlteredLog, AuditLog, recordUnsigned } from './audit-log';
export { AuditModule } from './audit.module';
