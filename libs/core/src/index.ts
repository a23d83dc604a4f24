export type * from './agent/definition';
export * from './agent/demo-script';
export type * from './agent/model';
export * from './agent/template';
export type * from './agent/tool';
export * from './failure';
export * from './json';
export * from './limits';
export * from './person';
export * from './refusal';
export * from './status';
export { Redactor } from './agent/redaction';
export {
  admits,
  canDecideNow,
  couldBeMet,
  isConfirmation,
  principalsOf,
  requirementsOf,
} from './holds/approvers';
export { faultInCondition, readsOfCondition } from './holds/condition';
export { decide } from './holds/decide';
export { expireHolds } from './holds/expiry';
export { holdSummary, type HoldSummary } from './holds/hold-summary';
export * from './holds/hold-view';
export * from './holds/submission';
export * from './journal/chain';
export * from './journal/entry';
export * from './journal/journal';
export { activate } from './loop/activate';
export type * from './loop/agent';
export { pause } from './loop/backoff';
export { apply, fold } from './state/fold';
export { openHolds, type RunState } from './state/run-state';
export * from './state/views';
export { SEARCH_TOOL } from './context/offered-tools';
export { matchesGlob, verdictOn } from './holds/rules';
export * from './hooks/hook-module';
export * from './state/resting-status';
export * from './tree/child-report';
export * from './tree/child-start';
export { EventProjector } from './events/event-projector';
export type * from './events/run-event';
export { forkOf, inheritedTurns } from './forks/fork';
export { transcriptOf, type TranscriptMessage } from './state/transcript';
export { parseBudget } from './agent/budget';
export { newAllowances } from './tree/allowances';
export * from './audit/change';
export type { CheckpointRecord, ContentRecord, ExportScope } from './audit/export-format';
export { formatPublicKey, keyIdOf, parsePublicKey } from './audit/public-key';
export { savedLines } from './audit/saved-lines';
export { type ExportVerdict, verifyExport } from './audit/verify-export';
export { writeExport } from './audit/write-export';
export * from './events/announcements';
