import type { CallError, Tool } from '../agent/tool';
import type { Attempt, Entry, Held } from '../journal/entry';
import { canonicalJson, type JsonObject } from '../json';
import { LIMITS } from '../limits';
import { isInDoubt, type Call, type RunState } from '../state/run-state';
import type { Turn } from './agent';
import { holdId, idempotencyKey } from './call-ids';

export interface PlannedAttempt {
  kind: 'attempt';
  entry: Attempt;
  tool: Tool;
}

type CallPlan =
  | PlannedAttempt
  | { kind: 'record'; entry: Entry }
  | { kind: 'hold'; entry: Held }
  | { kind: 'nothing' };

const REPEATS_UNKNOWN =
  'An identical call was sent before, and may have taken effect. Look at that call first.';

/** What a call needs next. It is asked only while this worker has no call in flight. */
export function planCall(turn: Turn, state: RunState, call: Call): CallPlan {
  const { id: callId, name } = call.request;
  const { phase } = call;
  if (phase.kind === 'sent') return { kind: 'record', entry: { type: 'interrupted', callId } };
  if (phase.kind !== 'requested' && phase.kind !== 'approved' && phase.kind !== 'unknown') {
    return { kind: 'nothing' };
  }

  const fail = (error: CallError): CallPlan => ({
    kind: 'record',
    entry: { type: 'call_failed', callId, error },
  });
  const tool = turn.agent.tools.find((candidate) => candidate.name === name);
  if (!tool) return fail(unknownTool(turn, name));
  // Once held or sent, the recorded arguments stand: they are what was approved.
  const parsed = call.arguments
    ? ({ kind: 'valid', arguments: call.arguments } as const)
    : tool.parse(call.request.arguments);
  if (parsed.kind === 'invalid') return fail(parsed.error);
  const args = parsed.arguments;

  const attempt = (): CallPlan => {
    const key = idempotencyKey(turn.run.id, callId, args);
    const entry: Attempt = { type: 'attempt', callId, arguments: args, effect: tool.effect, key };
    return { kind: 'attempt', entry, tool };
  };
  const hold = (kind: Held['kind'], reason?: string): CallPlan => ({
    kind: 'hold',
    entry: { type: 'held', holdId: holdId(state, call), kind, callId, arguments: args, reason },
  });

  switch (phase.kind) {
    case 'requested':
      if (repeatsCallInDoubt(turn, state, name, args)) {
        return hold('TOOL_CALL', REPEATS_UNKNOWN);
      }
      return turn.agent.rules.some(({ tools }) => tools.includes(name))
        ? hold('TOOL_CALL')
        : attempt();
    case 'approved':
      return attempt();
    case 'unknown':
      if (call.effect !== 'write') {
        return call.errors < LIMITS.repeatableAttempts ? attempt() : fail(phase.error);
      }
      return tool.onDoubt === 'ask'
        ? hold('IN_DOUBT', `The call may or may not have taken effect. ${phase.error.message}`)
        : { kind: 'record', entry: { type: 'left_unknown', callId } };
  }
}

function repeatsCallInDoubt(turn: Turn, state: RunState, name: string, args: JsonObject): boolean {
  for (const run of [...turn.earlier, state]) {
    for (const call of run.calls.values()) {
      const isUnknownToModel = isInDoubt(call) || (run === state && call.succeededUnseen);
      if (!isUnknownToModel || call.request.name !== name) continue;
      if (canonicalJson(call.arguments) === canonicalJson(args)) return true;
    }
  }
  return false;
}

function unknownTool({ agent }: Turn, name: string): CallError {
  const known = agent.tools.map((tool) => tool.name).join(', ') || 'none';
  return { code: 'unknown_tool', message: `There is no tool "${name}". The tools are: ${known}.` };
}
