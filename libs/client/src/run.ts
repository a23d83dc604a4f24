export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export const RUN_STATUSES = [
  'PENDING',
  'RUNNING',
  'SUSPENDED',
  'AWAITING_APPROVAL',
  'COMPLETED',
  'FAILED',
  'CANCELLED',
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface RunSummary {
  id: string;
  conversationId: string;
  status: RunStatus;
  agentName: string;
  model: string;
  message: string;
  stepCount: number;
  startedBy: { email: string };
  createdAt: string;
  updatedAt: string;
  finishedAt: string | null;
}

export interface WaitingRun extends RunSummary {
  pendingApprovals: Hold[];
}

export interface Run extends WaitingRun {
  agentVersion: string;
  context: Json;
  /** The text of the latest step, or as much of it as there is. */
  text: string;
  usage: { inputTokens: number; outputTokens: number; costUsd: number | null };
  errorCode: string | null;
  errorMessage: string | null;
  retryable: boolean;
  suspension: { reason: string; missing: string[] } | null;
  toolCalls: ToolCall[];
}

/** Something that waits for a person. */
export interface Hold {
  /** Names this hold in a decision. A later hold on the same call has another. */
  toolCallId: string;
  callId: string | null;
  kind: 'TOOL_CALL' | 'IN_DOUBT' | 'QUESTION' | 'INPUT';
  toolName: string | null;
  arguments: Json;
  reason: string | null;
  approvalsNeeded: number;
  approvedBy: { email: string }[];
  expiresAt: string | null;
  viewerCanDecide: boolean;
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: Json;
  status: 'HELD' | 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'DENIED' | 'IN_DOUBT' | 'CANCELLED';
  result: Json;
  error: { code: string; message: string } | null;
  durationMs: number | null;
  receiptRefs: string[];
}

export interface RunRequest {
  agentName: string;
  message: string;
  conversationId?: string;
  context?: Record<string, Json>;
  backend?: string;
  /** Generated when left out. Give your own to repeat a start safely from another process. */
  idempotencyKey?: string;
}

export interface Decision {
  /** The hold's `toolCallId`. */
  toolCallId: string;
  approved: boolean;
  reason?: string;
  /** What a call in doubt really returned. The tool does not run again. */
  result?: Json;
}

export interface PageRequest {
  first?: number;
  after?: string;
}

export interface Page<Item> {
  items: Item[];
  /** Pass it as `after` for the next page. Null on the last. */
  nextCursor: string | null;
}

/** A run at rest is finished, or waits for something other than a worker. */
export function isAtRest({ status }: Pick<RunSummary, 'status'>): boolean {
  return status !== 'PENDING' && status !== 'RUNNING';
}
