import type { HoldKind, HoldOutcome } from './hold';
import type { Json } from './json';
import type { ToolCall } from './run';

interface CallPayload {
  toolCallId: string;
  toolName: string;
  /** Set when the tool is a sub-agent. */
  childRunId?: string;
}

interface HoldPayload {
  /** The hold's id, which a decision names. */
  toolCallId: string;
  /** Both are absent for a hold on the user's message. */
  callId?: string;
  toolName?: string;
  reason?: string;
}

export interface RequestedHold extends HoldPayload {
  kind: HoldKind;
  arguments: Json;
}

/** An erased run has only its first and last event, with no content. */
interface Erasable {
  erased?: true;
}

export interface EventPayloads {
  user_message: Erasable & { text: string };
  reasoning_delta: { text: string };
  text_delta: { text: string };
  /** The deltas of the present step are void. */
  step_restarted: object;
  tool_call_started: CallPayload;
  tool_call_completed: CallPayload;
  tool_call_failed: CallPayload;
  approval_requested: RequestedHold;
  approval_decided: HoldPayload & {
    /** After `counted` the hold is still open, and waits for more approvals. */
    outcome: 'counted' | Lowercase<HoldOutcome>;
    approved: boolean;
    /** What the approver changed the arguments to. */
    arguments?: Json;
    by?: { id: string; email: string };
  };
  run_suspended: { reason: string; missing: string[] };
  run_resumed: object;
  history_compacted: { throughTurn: number };
  response_completed: Erasable & {
    text: string;
    output: Json;
    usage: { inputTokens: number; outputTokens: number; costUsd?: number | null };
    reasoning_items: Json[];
  };
  response_failed: Erasable & { code: string; message: string; retryable: boolean };
  response_cancelled: Erasable & { text: string };
}

export type EventType = keyof EventPayloads;

/** `type` tells what `payload` holds. */
export type EventBody = {
  [Type in EventType]: { type: Type; payload: EventPayloads[Type] };
}[EventType];

/** The defaults are what a client receives. The server uses its own types until it sends one. */
export type RunEvent<Call = ToolCall, Time = string> = EventBody & {
  /** From 1 in each run, with no gaps. */
  sequence: number;
  /** The call as it stood at this event. */
  toolCall: Call | null;
  createdAt: Time;
};

export function isDelta(
  event: EventBody,
): event is Extract<EventBody, { type: `${string}_delta` }> {
  return event.type === 'text_delta' || event.type === 'reasoning_delta';
}

/** More events follow a failure only if someone retries the run. */
export function isEnding({ type }: EventBody): boolean {
  return ['response_completed', 'response_failed', 'response_cancelled'].includes(type);
}
