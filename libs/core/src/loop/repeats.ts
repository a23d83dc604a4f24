import type { Tool } from '../agent/tool';
import { canonicalJson, type JsonObject } from '../json';
import { isInDoubt, type Call, type RunState } from '../state/run-state';
import type { Turn } from './agent';

/** Whether the model asks again for something that, as far as it knows, may already have happened. */
export function repeatsCallInDoubt(
  turn: Turn,
  state: RunState,
  { tool, call: asked, args }: { tool: Tool; call: Call; args: JsonObject },
): boolean {
  const { name } = tool;
  for (const run of [...turn.earlier, state]) {
    for (const call of run.calls.values()) {
      // A new child knows nothing of an earlier one, whatever it is asked.
      const childWrites = call.request.name === name ? call.child?.writes : undefined;
      if (childWrites?.some((write) => write.isInDoubt)) return true;
      const isUnknownToModel = isInDoubt(call) || (run === state && call.succeededUnseen);
      if (!isUnknownToModel) continue;
      if (isSameCall(call, name, args) || isSameRequest(call, asked, tool)) return true;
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

/** A schema or a hook may add a new id or the time to each call, which makes no two of them equal. */
function isSameRequest({ request: first }: Call, { request: second }: Call, tool: Tool): boolean {
  if (first.name !== second.name) return false;
  const [a, b] = [tool.parse(first.arguments), tool.parse(second.arguments)];
  if (a.kind === 'invalid' || b.kind === 'invalid') return false;
  return canonicalJson(a.arguments) === canonicalJson(b.arguments);
}
