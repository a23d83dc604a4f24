import type { Hold, HoldRecord, Json, ToolCall } from './run';

/** An event leaves out the fields that a query would give as null. */
type SentToolCall = Omit<ToolCall, 'result' | 'error' | 'durationMs'> &
  Partial<Pick<ToolCall, 'result' | 'error' | 'durationMs'>>;

interface CallPayload {
  toolCallId: string;
  toolName: string;
  /** Set when the tool is a sub-agent. */
  childRunId?: string;
}

interface HoldPayload {
  /** The hold's id, which a decision names. */
  toolCallId: string;
  callId?: string;
  toolName?: string;
  reason?: string;
}

interface Payloads {
  user_message: { text: string };
  reasoning_delta: { text: string };
  text_delta: { text: string };
  /** The deltas of the present step are void. */
  step_restarted: object;
  tool_call_started: CallPayload;
  tool_call_completed: CallPayload;
  tool_call_failed: CallPayload;
  approval_requested: HoldPayload & Pick<Hold, 'kind' | 'arguments'>;
  approval_decided: HoldPayload & {
    /** After `counted` the hold is still open, and waits for more approvals. */
    outcome: 'counted' | Lowercase<NonNullable<HoldRecord['outcome']>>;
    approved: boolean;
    /** What the approver changed the arguments to. */
    arguments?: Json;
    by?: { id: string; email: string };
  };
  run_suspended: { reason: string; missing: string[] };
  run_resumed: object;
  history_compacted: { throughTurn: number };
  response_completed: {
    text: string;
    output: Json;
    usage: { inputTokens: number; outputTokens: number };
    reasoning_items: Json[];
  };
  response_failed: { code: string; message: string; retryable: boolean };
  response_cancelled: { text: string };
}

/** `type` tells what `payload` holds. */
export type RunEvent = {
  [Type in keyof Payloads]: {
    /** From 1 in each run, with no gaps. */
    sequence: number;
    type: Type;
    payload: Payloads[Type];
    /** The call as it stood at this event. */
    toolCall: ToolCall | null;
    createdAt: string;
  };
}[keyof Payloads];

export function parseEvent(data: string): RunEvent {
  const event = JSON.parse(data) as RunEvent;
  const call: SentToolCall | null = event.toolCall;
  const toolCall = call ? { result: null, error: null, durationMs: null, ...call } : null;
  return { ...event, toolCall };
}

export function isDelta({ type }: RunEvent): boolean {
  return type === 'text_delta' || type === 'reasoning_delta';
}

/** More events follow a failure only if someone retries the run. */
export function isEnding({ type }: RunEvent): boolean {
  return ['response_completed', 'response_failed', 'response_cancelled'].includes(type);
}
