import type { HoldKind } from '@holdpoint/contract';
import type { Budget } from '../agent/budget';
import type { Effect, Rule } from '../agent/definition';
import type { Attachment, Message, NativeOutput, RequestedCall, Usage } from '../agent/model';
import type {
  AgentChoice,
  AttemptOutcome,
  ApprovalNeed,
  AttemptReport,
  CallError,
  Suspension,
} from '../agent/tool';
import type { Failure } from '../failure';
import type { Fork } from '../forks/copied-turn';
import type { RuledTool } from '../holds/rules';
import type { Json, JsonObject } from '../json';
import type { Person } from '../person';
import type { Format1Write, Sending, Write } from '../writes/write';

/** The format of the checkpoints that this release writes, and the newest that it reads. */
export const CHECKPOINT_FORMAT = 2;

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
  | Delegated
  | ChildReported
  | Compacted
  | HookEntry
  | Erased
  /** The text streamed so far belongs to an answer that was cut off. */
  | { type: 'step_restarted' }
  | { type: 'step_failed'; failure: Failure }
  /** The call's worker went away between the attempt and its result. */
  | { type: 'interrupted'; callId: string }
  /** The call failed with no further attempt. */
  | { type: 'call_failed'; callId: string; error: CallError }
  /** A rule, or an earlier denial of the very same call, denied it. Nobody was asked. */
  | { type: 'call_denied'; callId: string; arguments: JsonObject; rule?: Rule; reason?: string }
  /** It is identical to an earlier call of its step, which has been settled, and so is not sent. */
  | { type: 'call_merged'; callId: string; into: string }
  | { type: 'expired'; holdId: string }
  /** The hold asked about a restore, which an operator has since declared to have lost nothing. */
  | { type: 'withdrawn'; holdId: string }
  /** The answer missed the `output` schema, and goes back to the model. */
  | { type: 'output_rejected'; problem: string }
  /** The model is told that nobody knows whether the call took effect. */
  | { type: 'left_unknown'; callId: string }
  | { type: 'suspended'; suspension: Suspension }
  | { type: 'resumed' }
  | { type: 'handed_back'; awaitsBackend?: true }
  /** `text` is given where a hook had the last word. */
  | { type: 'completed'; text?: string; output?: Json }
  | { type: 'failed'; failure: Failure }
  /**
   * Without `by`, a run above it has failed. A `withdrawn` message was still waiting for its turn,
   * and no model ever reads it.
   */
  | { type: 'cancelled'; by?: Person; withdrawn?: true }
  | { type: 'retried'; by: Person; budget?: Budget; allowance?: Budget };

export interface Started extends AgentChoice {
  type: 'started';
  user: Person;
  conversationId: string;
  turn: number;
  /** The versions of the agents that it may call by name, as they were when the tree began. */
  subAgents?: Record<string, string>;
  /** A child's share of its parent's budget. */
  allowance?: Budget;
  parent?: { runId: string; callId: string; rootId: string; depth: number };
  fork?: Fork;
  message: string;
  files?: Attachment[];
  context?: JsonObject;
}

/** The last entry of a run, and the only one left: every checkpoint before it has lost its body. */
export interface Erased {
  type: 'erased';
  /** Null where a worker erased it. */
  by: Person | null;
  /** Why a worker did: a retention period ran out, or an earlier erasure had to put this run off. */
  cause?: 'retention' | 'deferred';
  /** Milliseconds since 1970, on the database's clock. */
  at: number;
  /** Its place, so that it cannot be moved to stand in for a turn that was never erased. */
  conversationId: string;
  turn: number;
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
  /** Absent also where it held a secret. */
  native?: NativeOutput;
  /** Nobody is shown its text, because `modifyOutput` has not seen it. */
  withheld?: true;
  /** No model reads a result of its calls before `afterToolCall` has seen it. */
  reviewsResults?: true;
}

/** Committed before the call is sent, so that a crash can never hide it. */
export interface Attempt {
  type: 'attempt';
  callId: string;
  arguments: JsonObject;
  effect: Effect;
  key: string;
  /** Milliseconds since 1970, on the database's clock. */
  at?: number;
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

export interface Held {
  type: 'held';
  holdId: string;
  kind: HoldKind;
  /** Both are absent for a hold on the input. */
  callId?: string;
  toolName?: string;
  toolDescription?: string;
  /** Milliseconds since 1970, on the database's clock. */
  openedAt?: number;
  /** The doubtful attempt that an approval would make again. */
  sent?: Sending;
  /** The ids of the earlier writes, or the restore, that its reason warns of. */
  concerns?: string[];
  /** With `concerns`: the call's own id as a write, since it may be sent under another's key or never. */
  writeId?: string;
  /** What an approval lets run. */
  arguments: JsonObject;
  reason?: string;
  /** The rules that must all be met, as they stood when the call was held. */
  rules: Rule[];
  /** The approvals so far. A hold that replaces another may begin with its editor's. */
  votes: Person[];
  expiry?: Expiry;
  /** What an approver says a call in doubt returned, while others have yet to agree. */
  result?: Json;
  /** All that an edit is checked against, so that deciding needs no worker and no tool server. */
  editing?: { tool: RuledTool; parameters: JsonObject; rules: Rule[] };
}

export interface Expiry {
  /** Milliseconds since 1970, on the database's clock. */
  at: number;
  action: 'deny' | 'fail';
}

export interface Decided {
  type: 'decided';
  holdId: string;
  by: Person;
  /** Milliseconds since 1970, on the database's clock. */
  at?: number;
  /** `counted`: more approvals are needed. `replaced`: so they are for an edit, on a new hold. */
  outcome: 'approved' | 'denied' | 'counted' | 'replaced';
  reason?: string;
  /** An edit, and the rules that apply after it. */
  arguments?: JsonObject;
  rules?: Rule[];
  /** The answer to a question, or what a call in doubt really returned. */
  result?: Json;
}

export type Settlement =
  | { kind: 'approved' | 'denied' | 'replaced'; by: Person; reason?: string }
  | { kind: 'cancelled'; by?: Person }
  | { kind: 'late_result' | 'child_ended' | 'expired' | 'withdrawn' };

export interface Hold extends Omit<Held, 'type'> {
  /** Those made on this very hold, oldest first. */
  decisions?: Omit<Decided, 'type' | 'holdId' | 'rules'>[];
  settlement?: Settlement;
  /** Set for display: it was open in a database that has since been restored. */
  isAfterRestore?: true;
  /** How long it was open before people approved or denied it. */
  waitedMs?: number;
  /** For a descendant's hold: the run that has it, and the call of this run that leads there. */
  child?: { runId: string; agentName: string; callId: string };
}

/** Committed together with the child run, which is therefore never in doubt or doubled. */
export interface Delegated {
  type: 'delegated';
  callId: string;
  arguments: { input: string };
  childId: string;
  choice: AgentChoice;
  /** The parent's own budget, which a retry shares out again, and the child's share of it. */
  budget?: Budget;
  allowance?: Budget;
}

/** Written to a parent by the transaction that changed its child. */
export interface ChildReported {
  type: 'child_reported';
  callId: string;
  /** All that the child and its own children have used so far. */
  usage: Usage;
  /** Those that are new or have changed. */
  holds: Hold[];
  outcome?: Extract<AttemptOutcome, { kind: 'succeeded' | 'failed' }>;
  isOutOfBudget?: boolean;
  /** Once the child has ended. */
  writes?: (Write | Format1Write)[];
}

/** From here on, the model reads the summary in place of the turns that it covers. */
export interface Compacted {
  type: 'compacted';
  summary: string;
  throughTurn: number;
  usage: Usage;
}

/** A hook's change to a request. A pair of places stands for messages that it left as they were. */
export interface RequestEdit {
  instructions?: string;
  messages?: (Message | [from: number, to: number])[];
}

export interface StepPreparation extends RequestEdit {
  tools?: string[];
}

/** That a hook ran, and what it changed. */
export type HookEntry =
  | ({ type: 'input_modified' } & RequestEdit)
  | ({ type: 'step_prepared' } & StepPreparation)
  | {
      type: 'call_prepared';
      callId: string;
      arguments: JsonObject;
      source?: JsonObject;
      approval?: ApprovalNeed;
    }
  | { type: 'result_reviewed'; callId: string; result?: Json }
  | { type: 'step_reviewed' };
