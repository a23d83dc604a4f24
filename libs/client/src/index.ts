export { HoldpointClient, type ClientOptions } from './client';
export { HoldpointError, type ErrorCode } from './error';
export { isAtRest, isFinished, RUN_STATUSES } from './run';
export type {
  Decision,
  Delay,
  ForkRequest,
  Hold,
  HoldRecord,
  HoldRule,
  Json,
  MessageRequest,
  Page,
  PageRequest,
  Run,
  RunRequest,
  RunStatus,
  RunSummary,
  ToolCall,
  UploadedFile,
  WaitingRun,
} from './run';
export type {
  Conversation,
  ConversationFilter,
  ConversationSummary,
  Message,
} from './conversation';
export type { EventOptions } from './resume-events';
export type { RunEvent } from '@holdpoint/contract';
export { toEndpoint, type Fetch } from './transport';
export type { WatchOptions } from './watch';
export type {
  Agent,
  AgentUpload,
  NewSecret,
  PublishedAgent,
  Secret,
  SecretKey,
  VersionedWrite,
} from './setup';
export type { AuditKey, AuditScope } from './audit';
export type { MemberToken, MemberTokenRequest } from './member-token';
export type { Pause, PauseRequest, PauseResult, ResumeRequest } from './pause';
export type { ErasureRequest, ErasureResult } from './erasure';
