import { canonicalJson, type JsonObject } from '../json';
import { isInDoubt, type Call, type RunState } from '../state/run-state';
import type { Turn } from './agent';

/** Whether the model asks again for something that, as far as it knows, may already have happened. */
export function repeatsCallInDoubt(
  turn: Turn,
  state: RunState,
  name: string,
  args: JsonObject,
): boolean {
  for (const run of [...turn.earlier, state]) {
    for (const call of run.calls.values()) {
      // A new child knows nothing of an earlier one, whatever it is asked.
      const childWrites = call.request.name === name ? call.child?.writes : undefined;
      if (childWrites?.some((write) => write.isInDoubt)) return true;
      const isUnknownToModel = isInDoubt(call) || (run === state && call.succeededUnseen);
      if (isUnknownToModel && isSameCall(call, name, args)) return true;
    }
  }
  return false;
}

/** Within a run, nobody is asked twice about the very call that they denied. */
export function earlierDenial(
  state: RunState,
  name: string,
  args: JsonObject,
): { reason?: string } | undefined {
  for (const call of state.calls.values()) {
    if (call.phase.kind === 'denied' && isSameCall(call, name, args)) return call.phase;
  }
  return undefined;
}

function isSameCall(call: Call, name: string, args: JsonObject): boolean {
  if (call.request.name !== name) return false;
  const asked = canonicalJson(args);
  return [call.arguments, call.editedFrom].some((known) => canonicalJson(known) === asked);
}
