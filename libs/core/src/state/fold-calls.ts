import type { Attempt, Decided, Held, Result } from '../journal/entry';
import type { Person } from '../person';
import {
  callOf,
  callsOf,
  isInDoubt,
  isSettled,
  type Call,
  type CallPhase,
  type Hold,
  type RunState,
  type Settlement,
} from './run-state';

export function applyAttempt(state: RunState, attempt: Attempt): void {
  const call = callOf(state, attempt.callId);
  call.phase = { kind: 'sent' };
  call.arguments = attempt.arguments;
  call.effect = attempt.effect;
  call.attempts += 1;
  call.unanswered.add(call.attempts);
}

/** A late result may arrive in any phase. A success always stands; a failure only for its attempt. */
export function applyResult(state: RunState, result: Result): void {
  const call = callOf(state, result.callId);
  if (call.phase.kind === 'succeeded') return;
  const { outcome } = result;
  const isLatest = result.attempt === call.attempts;

  if (outcome.kind === 'unknown') {
    if (!isLatest || call.phase.kind !== 'sent') return;
    call.errors += 1;
    call.phase = outcome;
  } else {
    if (outcome.kind === 'succeeded' && isSettled(call) && isInDoubt(call)) {
      call.succeededUnseen = true;
    }
    if (outcome.kind === 'succeeded') call.unanswered.clear();
    else call.unanswered.delete(result.attempt);
    if (outcome.kind === 'failed' && !isLatest) return;
    move(call, outcome, { kind: 'late_result' });
  }
  call.durationMs = result.durationMs;
  call.receipts = result.receipts ?? [];
  call.workspaceLabel = result.workspaceLabel;
}

export function applyHold(state: RunState, held: Held): void {
  const hold: Hold = { ...held };
  const call = callOf(state, hold.callId);
  state.holds.set(hold.holdId, hold);
  call.phase = { kind: 'held', hold };
  call.arguments = hold.arguments;
}

export function applyDecision(state: RunState, decision: Decided): void {
  const hold = state.holds.get(decision.holdId);
  if (!hold || hold.settlement) throw new Error(`The run has no open hold ${decision.holdId}`);
  const call = callOf(state, hold.callId);
  const phase = phaseAfter(decision, hold);
  if (phase.kind === 'succeeded') call.unanswered.clear();
  move(call, phase, { kind: decision.approved ? 'approved' : 'denied', by: decision.by });
}

export function cancelCalls(state: RunState, by: Person): void {
  for (const call of callsOf(state, state.steps.at(-1))) {
    if (isSettled(call)) continue;
    move(call, { kind: isInDoubt(call) ? 'left_unknown' : 'cancelled' }, { kind: 'cancelled', by });
  }
}

function phaseAfter({ approved, reason, result }: Decided, hold: Hold): CallPhase {
  if (approved) return result === undefined ? { kind: 'approved' } : { kind: 'succeeded', result };
  return hold.kind === 'IN_DOUBT' ? { kind: 'left_unknown' } : { kind: 'denied', reason };
}

function move(call: Call, phase: CallPhase, settlementOfItsHold: Settlement): void {
  if (call.phase.kind === 'held') call.phase.hold.settlement = settlementOfItsHold;
  call.phase = phase;
}
