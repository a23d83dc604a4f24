export { HoldpointClient, type ClientOptions } from './client';
export { HoldpointError, type ErrorCode } from './error';
export { isAtRest, RUN_STATUSES } from './run';
export type {
  Decision,
  Hold,
  Json,
  Page,
  PageRequest,
  Run,
  RunRequest,
  RunStatus,
  RunSummary,
  ToolCall,
  WaitingRun,
} from './run';
export type { Fetch } from './transport';
export type { WatchOptions } from './watch';
export type { Agent, AgentUpload, NewSecret, PublishedAgent, Secret, SecretKey } from './setup';
