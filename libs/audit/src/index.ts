export { AlteredLog, AuditLog, recordUnsigned } from './audit-log';
export { AuditModule } from './audit.module';
export { type Change, type ChangeBody, changeOrigin, type ScheduleChange } from './change';
export type { CheckpointRecord, ContentRecord, ExportScope } from './export/export-format';
export { shownDefinition } from './export/shown-definition';
export { writeExport } from './export/write-export';
