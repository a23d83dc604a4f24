import type { Json, JsonObject } from '../json';
import type { Person } from '../person';
import type { Effect } from './definition';
import type { ToolOffer } from './model';

export interface CallError {
  code: string;
  message: string;
}

/** Whose run a call belongs to. The model can set none of it. */
export interface RunIdentity {
  id: string;
  organizationId: string;
  /** The member who started the run, whoever approved the call. */
  user: Person;
  context: JsonObject;
}

export type AttemptOutcome =
  | { kind: 'succeeded'; result: Json }
  | { kind: 'failed'; error: CallError }
  /** The call may have taken effect. */
  | { kind: 'unknown'; error: CallError };

export interface AttemptReport {
  outcome: AttemptOutcome;
  receipts?: string[];
  workspaceLabel?: string;
}

export type ParsedArguments =
  { kind: 'valid'; arguments: JsonObject } | { kind: 'invalid'; error: CallError };

export interface Tool extends ToolOffer {
  effect: Effect;
  onDoubt: 'ask' | 'report';
  /** Parses the model's text, drops the nulls that the schema does not allow, and checks it. */
  parse(text: string): ParsedArguments;
  /** One attempt, sent at once. Never rejects, and ends within the tool's time-out. */
  call(
    args: JsonObject,
    call: { run: RunIdentity; callId: string; idempotencyKey: string },
  ): Promise<AttemptReport>;
}

/** What keeps a run from starting, by name. */
export interface Suspension {
  reason: 'MISSING_TOOLS' | 'MISSING_SECRETS';
  missing: string[];
}
