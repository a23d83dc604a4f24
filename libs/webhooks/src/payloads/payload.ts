import type {
  Entry,
  Failure,
  Hold,
  HoldKind,
  JsonObject,
  RunState,
  Suspension,
} from '@holdpoint/core';

export interface RunPart {
  id: string;
  agent: string;
  context: JsonObject;
  url: string;
}

interface HoldPart {
  id: string;
  kind: HoldKind;
  tool: string | null;
  arguments: JsonObject;
  reason: string | null;
  expiresAt: string | null;
}

interface DecisionPart {
  outcome: 'approved' | 'denied' | 'counted' | 'replaced' | 'expired' | 'withdrawn';
  by: { id: string; email: string } | null;
  reason: string | null;
  /** An approver's edit. */
  arguments: JsonObject | null;
}

type EventPayload =
  | { type: 'approval.requested'; data: { hold: HoldPart } }
  | { type: 'approval.decided'; data: { hold: HoldPart; decision: DecisionPart } }
  | { type: 'run.completed'; data: object }
  | { type: 'run.failed'; data: { error: Failure } }
  | { type: 'run.suspended'; data: { suspension: Suspension } };

/** `run` is always the root of its tree, which is where holds are decided. */
export type Payload = EventPayload & {
  timestamp: string;
  data: { run: RunPart; subAgent?: { runId: string; agent: string } };
};

/** Undefined for an entry that no webhook tells of. */
export function toEventPayload(entry: Entry, state: RunState): EventPayload | undefined {
  if (entry.type === 'completed') return { type: 'run.completed', data: {} };
  if (entry.type === 'failed') {
    const { code, message } = entry.failure;
    return { type: 'run.failed', data: { error: { code, message } } };
  }
  if (entry.type === 'suspended') {
    return { type: 'run.suspended', data: { suspension: entry.suspension } };
  }
  const hold = 'holdId' in entry && state.holds.get(entry.holdId);
  if (!hold) return undefined;
  if (entry.type === 'held')
    return { type: 'approval.requested', data: { hold: toHoldPart(hold) } };
  return {
    type: 'approval.decided',
    data: { hold: toHoldPart(hold), decision: toDecisionPart(entry) },
  };
}

function toHoldPart(hold: Hold): HoldPart {
  return {
    id: hold.holdId,
    kind: hold.kind,
    tool: hold.toolName ?? null,
    arguments: hold.arguments,
    reason: hold.reason ?? null,
    expiresAt: hold.expiry ? new Date(hold.expiry.at).toISOString() : null,
  };
}

function toDecisionPart(
  entry: Extract<Entry, { type: 'decided' | 'expired' | 'withdrawn' }>,
): DecisionPart {
  if (entry.type !== 'decided') {
    return { outcome: entry.type, by: null, reason: null, arguments: null };
  }
  return {
    outcome: entry.outcome,
    by: { id: entry.by.id, email: entry.by.email },
    reason: entry.reason ?? null,
    arguments: entry.arguments ?? null,
  };
}
