export { AuditLog, lockOrganization, recordUnsigned } from './audit-log';
export { AuditModule } from './audit.module';
export type { Change, ScheduleChange } from './change';
export type { CheckpointRecord, ContentRecord, ExportScope, Period } from './export/export-format';
export { writeExport } from './export/write-export';
export { redactDefinition } from './export/shown-definition';
