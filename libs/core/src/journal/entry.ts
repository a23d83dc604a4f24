import type { Effect } from '../agent/definition';
import type { NativeOutput, RequestedCall, Usage } from '../agent/model';
import type { AttemptReport, CallError, Suspension } from '../agent/tool';
import type { Failure } from '../failure';
import type { Json, JsonObject } from '../json';
import type { Person } from '../person';

/** The format of the checkpoints that this release writes, and the newest that it reads. */
export const CHECKPOINT_FORMAT = 1;

/** What one checkpoint holds. Its entries became true together. */
export interface CheckpointBody {
  /** Milliseconds since 1970, on the writer's clock. */
  at: number;
  entries: Entry[];
}

export type Entry =
  | Started
  | Streamed
  | Step
  | Attempt
  | Result
  | Held
  | Decided
  /** The text streamed so far belongs to an answer that was cut off. */
  | { type: 'step_restarted' }
  | { type: 'step_failed'; failure: Failure }
  /** The call's worker went away between the attempt and its result. */
  | { type: 'interrupted'; callId: string }
  /** The call failed with no further attempt. */
  | { type: 'call_failed'; callId: string; error: CallError }
  /** The model is told that nobody knows whether the call took effect. */
  | { type: 'left_unknown'; callId: string }
  | { type: 'suspended'; suspension: Suspension }
  | { type: 'resumed' }
  | { type: 'handed_back' }
  | { type: 'completed' }
  | { type: 'failed'; failure: Failure }
  | { type: 'cancelled'; by: Person }
  | { type: 'retried'; by: Person };

export interface Started {
  type: 'started';
  user: Person;
  conversationId: string;
  turn: number;
  agent: { name: string; version: string };
  backend?: string;
  message: string;
  context?: JsonObject;
}

/** A piece of an answer that is still coming. */
export interface Streamed {
  type: 'streamed';
  text?: string;
  reasoning?: string;
}

export interface StepCall extends RequestedCall {
  /** The id that the provider knows the call by, where that is not `id`. */
  providerId?: string;
}

export interface Step {
  type: 'step';
  text: string;
  reasoning?: string;
  calls: StepCall[];
  usage: Usage;
  native?: NativeOutput;
}

/** Committed before the call is sent, so that a crash can never hide it. */
export interface Attempt {
  type: 'attempt';
  callId: string;
  arguments: JsonObject;
  effect: Effect;
  key: string;
}

export interface Result extends AttemptReport {
  type: 'result';
  callId: string;
  /** Which of the call's attempts, from 1. */
  attempt: number;
  durationMs: number;
  /** From a worker that no longer held the run. */
  late?: true;
}

export type HoldKind = 'TOOL_CALL' | 'IN_DOUBT';

export interface Held {
  type: 'held';
  holdId: string;
  kind: HoldKind;
  callId: string;
  /** What an approval lets run. */
  arguments: JsonObject;
  reason?: string;
}

export interface Decided {
  type: 'decided';
  holdId: string;
  by: Person;
  approved: boolean;
  reason?: string;
  /** What a call in doubt really returned. */
  result?: Json;
}
