import type { Decided, Hold, Settlement } from '../journal/entry';
import type { Json } from '../json';
import { LIMITS, refuseLargerThan } from '../limits';
import type { Person } from '../person';
import { Refusal } from '../refusal';
import { openHolds, type RunState } from '../state/run-state';
import type { RunStatus } from '../status';

export interface Decision {
  /** The id of a hold. */
  toolCallId: string;
  approved: boolean;
  reason?: string | null;
  result?: Json;
}

export interface Submission {
  decisions: Decision[];
  /** Whether some open holds may be left undecided. */
  partial?: boolean | null;
}

/** The entries that record a submission. It is taken whole, or refused whole. */
export function decide(
  run: { status: RunStatus; state: RunState },
  { decisions, partial }: Submission,
  by: Person,
): Decided[] {
  const { holds } = run.state;
  for (const { toolCallId } of decisions) {
    const settlement = holds.get(toolCallId)?.settlement;
    if (settlement) throw new Refusal('CONFLICT', `${toolCallId} was ${describe(settlement)}.`);
  }
  if (run.status !== 'AWAITING_APPROVAL') {
    throw new Refusal('CONFLICT', `The run is ${run.status}, and waits for no approval.`);
  }

  const undecided = new Map(openHolds(run.state).map((hold) => [hold.holdId, hold]));
  const entries = decisions.map((decision) => {
    const hold = undecided.get(decision.toolCallId);
    if (!hold) {
      const problem = holds.has(decision.toolCallId)
        ? 'is decided twice'
        : 'is no hold of this run';
      throw new Refusal('INVALID', `${JSON.stringify(decision.toolCallId)} ${problem}.`);
    }
    undecided.delete(hold.holdId);
    return entryFor(decision, hold, by);
  });
  if (entries.length === 0 || (undecided.size > 0 && !partial)) {
    throw new Refusal('INVALID', `A decision is missing for ${[...undecided.keys()].join(', ')}.`);
  }
  return entries;
}

function entryFor({ approved, reason, result }: Decision, hold: Hold, by: Person): Decided {
  refuseLargerThan(LIMITS.decisionReasonBytes, 'reason', reason ?? '');
  refuseLargerThan(LIMITS.toolResultBytes, 'result', JSON.stringify(result ?? null));
  const entry: Decided = { type: 'decided', holdId: hold.holdId, by, approved };
  if (reason) entry.reason = reason;
  // Clients send null for "none" as well as for "it returned nothing", and one of them pays twice.
  if (result === null && approved && hold.kind === 'IN_DOUBT') {
    const advice =
      'Leave it out to send the call again, or give {} for a call that returned nothing';
    throw new Refusal('INVALID', `${hold.holdId}: a result of null is ambiguous. ${advice}.`);
  }
  if (result === undefined || result === null) {
    if (!approved || hold.kind !== 'QUESTION') return entry;
    throw new Refusal('INVALID', `${hold.holdId} is a question: give its answer as the result.`);
  }
  if (!approved || (hold.kind !== 'IN_DOUBT' && hold.kind !== 'QUESTION')) {
    const problem = 'only the approval of a question or of a call in doubt has a result';
    throw new Refusal('INVALID', `${hold.holdId}: ${problem}.`);
  }
  return { ...entry, result };
}

function describe(settlement: Settlement): string {
  switch (settlement.kind) {
    case 'late_result':
      return 'settled by the result of the call, which arrived late';
    case 'child_ended':
      return 'closed when its sub-agent ended';
    default:
      return `already ${settlement.kind} by ${settlement.by.email}`;
  }
}
