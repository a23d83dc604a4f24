import type { Entry } from '../journal/entry';
import { formatBytes, LIMITS } from '../limits';
import { type Call, isSettled, latestCalls, type RunState } from '../state/run-state';
import { KnownWrites } from '../writes/known-writes';
import { Twins } from '../writes/twins';
import { type Action, type PlannedAttempt, record } from './action';
import type { Turn } from './agent';
import type { Piecewise } from './pacing';
import { findTool, planCall } from './plan-call';

const NO_ROOM = {
  code: 'not_sent',
  message: `The call was not sent: this step's results passed ${formatBytes(LIMITS.stepResultBytes)}.`,
};

/** Calls that need nobody run first. Holds come last, in the checkpoint with which the run rests. */
export function* advanceCalls(turn: Turn, state: RunState): Piecewise<Action | undefined> {
  const calls = latestCalls(state);
  const records: Entry[] = [];
  const attempts: PlannedAttempt[] = [];
  const holds: Entry[] = [];
  const isFull = calls.length > LIMITS.parallelCalls && resultBytes(calls) > LIMITS.stepResultBytes;
  const planning = { turn, state, known: new KnownWrites(turn, state) };
  const twins = calls.length > 1 && !calls.every(isSettled) ? new Twins() : undefined;

  for (const call of calls) {
    const twin = twins?.match(call, findTool(turn, call)) ?? { kind: 'none' };
    if (twin.kind === 'merge') {
      records.push({ type: 'call_merged', callId: call.request.id, into: twin.into.request.id });
    }
    if (twin.kind !== 'none') continue;
    const plan = planCall(planning, call);
    if (plan.kind === 'run_hook') return plan;
    if (plan.kind === 'record') records.push(plan.entry);
    else if (plan.kind === 'hold') holds.push(plan.entry);
    else if (plan.kind === 'attempt' && isFull && call.phase.kind === 'requested') {
      records.push({ type: 'call_failed', callId: call.request.id, error: NO_ROOM });
    } else if (plan.kind === 'attempt' && attempts.push(plan) === LIMITS.parallelCalls) break;
    yield;
  }

  if (records.length > 0) return record(...records);
  if (attempts.length > 0) return { kind: 'call_tools', attempts };
  return holds.length > 0 ? record(...holds) : undefined;
}

function resultBytes(calls: Call[]): number {
  return calls.reduce(
    (bytes, { phase }) =>
      bytes + (phase.kind === 'succeeded' ? Buffer.byteLength(JSON.stringify(phase.result)) : 0),
    0,
  );
}
