import type { Effect } from '../agent/definition';
import type { Usage } from '../agent/model';
import type { CallError, Suspension } from '../agent/tool';
import type { Failure } from '../failure';
import type { Held, Started, Step, StepCall } from '../journal/entry';
import type { Json, JsonObject } from '../json';
import type { Person } from '../person';

/** Everything that is known about a run: the fold of its entries. */
export interface RunState {
  start: Started;
  steps: Step[];
  /** What has been streamed of the step in progress. */
  partial: { text: string; reasoning: string };
  /** How the step in progress has failed so far. */
  stepFailures: Failure[];
  /** Steps before the last retry do not count towards `max_steps`. */
  stepsBeforeRetry: number;
  usage: Usage;
  calls: Map<string, Call>;
  holds: Map<string, Hold>;
  suspension?: Suspension;
  ending?: Ending;
}

export type Ending =
  { status: 'COMPLETED' } | { status: 'FAILED'; failure: Failure } | { status: 'CANCELLED' };

export interface Call {
  request: StepCall;
  phase: CallPhase;
  /** Checked against the tool's schema. Known from the call's first hold or attempt. */
  arguments?: JsonObject;
  /** As recorded with the last attempt. */
  effect?: Effect;
  attempts: number;
  /** The attempts that may or may not have taken effect. */
  unanswered: Set<number>;
  /** Attempts that timed out or broke. One lost with its worker does not count. */
  errors: number;
  /** It succeeded late, after the model could have read that its outcome was unknown. */
  succeededUnseen?: true;
  durationMs?: number;
  receipts: string[];
  workspaceLabel?: string;
}

export type CallPhase =
  | { kind: 'requested' }
  | { kind: 'held'; hold: Hold }
  /** One attempt may start. */
  | { kind: 'approved' }
  | { kind: 'sent' }
  | { kind: 'unknown'; error: CallError }
  | SettledPhase;

type SettledPhase =
  | { kind: 'succeeded'; result: Json }
  | { kind: 'failed'; error: CallError }
  | { kind: 'denied'; reason?: string }
  | { kind: 'left_unknown' }
  | { kind: 'cancelled' };

export interface Hold extends Omit<Held, 'type'> {
  settlement?: Settlement;
}

export type Settlement =
  { kind: 'approved' | 'denied' | 'cancelled'; by: Person } | { kind: 'late_result' };

export function isSettled({ phase }: Call): boolean {
  return !['requested', 'held', 'approved', 'sent', 'unknown'].includes(phase.kind);
}

/** Whether the call may have changed something without anybody knowing. */
export function isInDoubt(call: Call): boolean {
  return call.unanswered.size > 0 && call.effect !== 'read';
}

export function callOf(state: RunState, callId: string): Call {
  const call = state.calls.get(callId);
  if (!call) throw new Error(`The run has no call ${callId}`);
  return call;
}

export function callsOf(state: RunState, step: Step | undefined): Call[] {
  return step?.calls.map(({ id }) => callOf(state, id)) ?? [];
}

export function openHolds(state: RunState): Hold[] {
  return callsOf(state, state.steps.at(-1)).flatMap(({ phase }) =>
    phase.kind === 'held' ? [phase.hold] : [],
  );
}
