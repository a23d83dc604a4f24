import { createHash } from 'node:crypto';
import type { RequestedCall } from '../agent/model';
import type { StepCall } from '../journal/progress';
import { toCanonicalJson, type JsonObject } from '../json';
import type { RunState } from './run-state';

/** Safe in a URL and a command line, and free of the `~` that marks a later hold. */
const USABLE_ID = /^\w[\w.:-]{0,127}$/;

/**
 * A call keeps the provider's id where that is new in the run. Otherwise it gets one of ours, as it
 * always does in a child run, whose holds share their ids with the whole tree.
 */
export function identifyCalls(runId: string, state: RunState, calls: RequestedCall[]): StepCall[] {
  const inStep = new Set<string>();
  const isNew = (id: string) => !state.calls.has(id) && !state.holds.has(id) && !inStep.has(id);

  return calls.map((call, index) => {
    const generate = (seed: string) =>
      `call_${computeDigest([runId, state.steps.length, index, seed]).slice(0, 24)}`;
    const providerCanKeepIt = call.id !== '' && isNew(call.id) && !state.providerIds.has(call.id);
    let id = state.start.parent ? generate(call.id) : call.id;
    while (!USABLE_ID.test(id) || !isNew(id)) id = generate(id);
    inStep.add(id).add(call.id);
    return providerCanKeepIt && id !== call.id
      ? { ...call, id, providerId: call.id }
      : { ...call, id };
  });
}

export function deriveInputHoldId(runId: string, state: RunState): string {
  return `input_${computeDigest([runId, state.holds.size]).slice(0, 24)}`;
}

/** A name-based UUID, so that a call can only ever have one child. */
export function deriveChildRunId(runId: string, callId: string): string {
  return computeDigest(['child', runId, callId]).replace(
    /^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/,
    '$1-$2-5$3-8$4-$5',
  );
}

/** A later hold has an id of its own, so a repeated decision cannot land on one it never saw. */
export function deriveHoldId(state: RunState, callId: string): string {
  let id = callId;
  for (let count = 2; state.holds.has(id); count += 1) id = `${callId}~${count}`;
  return id;
}

/** The same for every attempt at a call, unless its arguments change. */
export function deriveIdempotencyKey(runId: string, callId: string, args: JsonObject): string {
  return computeDigest([runId, callId, args]).slice(0, 32);
}

function computeDigest(value: unknown): string {
  return createHash('sha256').update(toCanonicalJson(value)).digest('hex');
}
