import type { Budget } from '../agent/budget';
import type { Effect, Rule } from '../agent/definition';
import type { Image, Usage } from '../agent/model';
import type { ApprovalNeed, CallError, Suspension } from '../agent/tool';
import type { Failure } from '../failure';
import type {
  Compacted,
  Hold,
  RequestEdit,
  Started,
  Step,
  StepCall,
  StepPreparation,
} from '../journal/entry';
import type { Json, JsonObject } from '../json';
import type { Person } from '../person';
import type { Format1Write, Write } from '../writes/write';

/** Everything that is known about a run: the fold of its entries. */
export interface RunState {
  start: Started;
  /** The hold on the user's message, where a rule asked for one. */
  admission?: Hold;
  /** Set on a fork's copy of a turn whose message a model answered, even if no step was copied. */
  wasAnswered?: true;
  compaction?: Compacted;
  inputEdit?: RequestEdit;
  /** For the step in progress. */
  preparation?: StepPreparation;
  steps: StepState[];
  /** What has been streamed of the step in progress. */
  partial: { text: string; reasoning: string };
  /** How the step in progress has failed so far. */
  stepFailures: Failure[];
  /** Steps before the last retry do not count towards `max_steps`. */
  stepsBeforeRetry: number;
  /** Its children's included. */
  usage: Usage;
  /** The step in progress was put off, because its backend was paused. */
  awaitsBackend?: true;
  /** The size of the last request and its answer, by the provider's count. */
  contextTokens?: number;
  calls: Map<string, Call>;
  /** The ids that only the provider knows calls by. */
  providerIds: Set<string>;
  /** Its descendants' included. */
  holds: Map<string, Hold>;
  /** A hold expired whose rule fails the run. */
  hasLapsed?: boolean;
  /** Replaces the agent's, unit by unit. */
  budget?: Budget;
  allowance?: Budget;
  suspension?: Suspension;
  ending?: Ending;
}

export interface StepState extends Step {
  /** Where `prepareStep` narrowed them. */
  allowedTools?: string[];
  /** Why its answer went back to the model. */
  objection?: string;
  isReviewed?: boolean;
}

export type Ending =
  | { status: 'COMPLETED'; text?: string; output?: Json }
  | { status: 'FAILED'; failure: Failure }
  | { status: 'CANCELLED'; withdrawn?: true };

export interface Call {
  request: StepCall;
  phase: CallPhase;
  /** Checked against the tool's schema. Known once the call is prepared, held or started. */
  arguments?: JsonObject;
  /** What the tool's schema made the arguments from, where JSON cannot hold them. */
  source?: JsonObject;
  /** Set if the tool's own code asked for approval. */
  approval?: ApprovalNeed;
  /** What the model asked for, once an approver has changed it. */
  editedFrom?: JsonObject;
  /** Every rule that has held it. They apply whatever its arguments have become. */
  rules: Rule[];
  /** The ids of the holds that approved its present arguments, oldest first. */
  approvals?: string[];
  /** The ids of the concerns that its approvers were shown. */
  acknowledged?: string[];
  /** The rules of the hold on which it was denied, or which ran out. */
  deniedUnder?: Rule[];
  /** Names it among the writes of other runs. */
  writeId?: string;
  /** As recorded with the last attempt. */
  effect?: Effect;
  sent?: Hold['sent'];
  attempts: number;
  /** The attempts that may or may not have taken effect. */
  unanswered: Set<number>;
  /** Attempts that timed out or broke. One lost with its worker does not count. */
  errors: number;
  /** Its tool reported an error, but not that it did nothing. */
  isUnsure?: true;
  /** A person said that it took effect. Its result is their word. */
  isConfirmed?: true;
  /** It succeeded late, after the model could have read that its outcome was unknown. */
  succeededUnseen?: true;
  durationMs?: number;
  receipts: string[];
  workspaceLabel?: string;
  images?: Image[];
  modelText?: string;
  /** A fork's copy of the call has no `id` here: the child belongs to the original. */
  child?: { id?: string; usage: Usage; writes?: (Write | Format1Write)[]; isOutOfBudget?: boolean };
  /** Its result is for `afterToolCall` to read first. */
  needsReview?: true;
  isReviewed?: boolean;
}

export type CallPhase =
  | { kind: 'requested' }
  | { kind: 'held'; hold: Hold }
  /** One attempt may start. */
  | { kind: 'approved' }
  | { kind: 'sent' }
  | { kind: 'delegated' }
  | { kind: 'unknown'; error: CallError }
  | SettledPhase;

export type SettledPhase =
  | { kind: 'succeeded'; result: Json }
  | { kind: 'failed'; error: CallError }
  | { kind: 'denied'; reason?: string }
  | { kind: 'left_unknown' }
  | { kind: 'cancelled' };

export function isSettled({ phase }: Call): boolean {
  return !['requested', 'held', 'approved', 'sent', 'delegated', 'unknown'].includes(phase.kind);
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

/** Only these can be unsettled: the next step begins once all have an outcome. */
export function latestCalls(state: RunState): Call[] {
  return callsOf(state, state.steps.at(-1));
}

export function openHolds({ holds }: RunState): Hold[] {
  return [...holds.values()].filter(({ settlement }) => !settlement);
}

/** Everybody on whose approval a call could still be sent. */
export function listApprovers(state: RunState): Person[] {
  const holdIds = latestCalls(state).flatMap((call) =>
    isSettled(call) ? [] : (call.approvals ?? []),
  );
  return holdIds.flatMap((holdId) => state.holds.get(holdId)?.votes ?? []);
}

export function isRefused(hold: Hold | undefined): boolean {
  return hold?.settlement !== undefined && hold.settlement.kind !== 'approved';
}

export function hasChildAtWork(state: RunState): boolean {
  return latestCalls(state).some(({ phase }) => phase.kind === 'delegated');
}
