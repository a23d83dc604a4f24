import type { Hold, Settlement } from '../journal/hold';
import type { Json } from '../json';
import { isSamePerson, type Person } from '../person';
import { Refusal } from '../refusal';
import { openHolds, type RunState } from '../state/run-state';
import type { RunStatus } from '../status';
import { canDecideNow, hasVoted, isApproverOf } from './approvers';
import { isOverdue } from './expiry';

export interface Decision {
  /** The id of a hold. */
  toolCallId: string;
  approved: boolean;
  reason?: string | null;
  arguments?: Json;
  result?: Json;
}

export interface Submission {
  decisions: Decision[];
  /** Whether some holds that the caller may decide can be left undecided. */
  partial?: boolean | null;
}

/**
 * Pairs each decision with its hold, or refuses the whole submission. It checks permission, then
 * that the holds are still open, then that they are all covered.
 */
export function admitSubmission(
  { status, state }: { status: RunStatus; state: RunState },
  { decisions, partial }: Submission,
  by: Person,
  now: number,
): { hold: Hold; decision: Decision }[] {
  const named = decisions.flatMap(({ toolCallId }) => state.holds.get(toolCallId) ?? []);
  checkPermission(state, named, by);
  for (const hold of named) checkStillOpen(hold, by, now);
  if (status !== 'AWAITING_APPROVAL') {
    throw new Refusal('CONFLICT', `The run is ${status}, and waits for no approval.`);
  }

  const undecided = new Set(
    openHolds(state).filter((hold) => canDecideNow(hold, by, state.start.user, now)),
  );
  const admitted = decisions.map((decision) => {
    const hold = state.holds.get(decision.toolCallId);
    if (hold && undecided.delete(hold)) return { hold, decision };
    const problem = hold ? 'is decided twice' : 'is no hold of this run';
    throw new Refusal('INVALID', `${JSON.stringify(decision.toolCallId)} ${problem}.`);
  });
  if (admitted.length === 0 || (undecided.size > 0 && !partial)) {
    const missing = [...undecided].map(({ holdId }) => holdId).join(', ');
    throw new Refusal('INVALID', `A decision is missing for ${missing}.`);
  }
  return admitted;
}

function checkPermission({ holds, start }: RunState, named: Hold[], by: Person): void {
  const isApprover = (hold: Pick<Hold, 'rules'>) => isApproverOf(hold, by, start.user);
  // Somebody with no part in the run learns nothing about its holds.
  if (![{ rules: [] }, ...holds.values()].some(isApprover)) {
    throw new Refusal('FORBIDDEN', 'You do not have the permission agent:run:approve here.');
  }
  const foreign = named.find((hold) => !isApprover(hold));
  if (!foreign) return;
  const isOwnRequest =
    isSamePerson(by, start.user) && foreign.rules.some((rule) => rule.notRequester);
  const why = isOwnRequest ? 'you asked for it yourself' : 'its rules name other approvers';
  throw new Refusal('FORBIDDEN', `You may not decide ${foreign.holdId}: ${why}.`);
}

function checkStillOpen(hold: Hold, by: Person, now: number): void {
  const { holdId, settlement } = hold;
  if (settlement) throw new Refusal('CONFLICT', `${holdId} ${describe(settlement)}.`);
  if (isOverdue(hold, now)) throw new Refusal('CONFLICT', `${holdId} has expired.`);
  if (hasVoted(hold, by)) {
    throw new Refusal('CONFLICT', `You have already approved ${holdId}. It waits for others.`);
  }
}

function describe(settlement: Settlement): string {
  switch (settlement.kind) {
    case 'late_result':
      return 'was settled by the result of the call, which arrived late';
    case 'child_ended':
      return 'was closed when its sub-agent ended';
    case 'expired':
      return 'has expired';
    case 'withdrawn':
      return 'was withdrawn, because the database had lost nothing';
    case 'cancelled':
      return settlement.by
        ? `was already cancelled by ${settlement.by.email}`
        : 'was cancelled, because a run above it failed';
    case 'replaced':
      return `was replaced after an edit by ${settlement.by.email}`;
    default:
      return `was already ${settlement.kind} by ${settlement.by.email}`;
  }
}
