import type { CallableTool, CallError, Tool } from '../agent/tool';
import { callableTools } from '../context/offered-tools';
import { verdictOn } from '../holds/rules';
import { afterToolCall, beforeToolCall } from '../hooks/hook-entries';
import { hasHook } from '../hooks/run-hook';
import type { Entry, Held } from '../journal/entry';
import { canonicalJson, type JsonObject } from '../json';
import { LIMITS } from '../limits';
import { callsOf, isInDoubt, type Call, type RunState } from '../state/run-state';
import type { PlannedAttempt } from './action';
import type { Turn } from './agent';
import { childRunId, holdId, idempotencyKey } from './call-ids';

type CallPlan =
  | ({ kind: 'attempt' } & PlannedAttempt)
  | { kind: 'run_hook'; hook: () => Promise<Entry> }
  | { kind: 'record'; entry: Entry }
  | { kind: 'hold'; entry: Held }
  | { kind: 'nothing' };

/** A call whose tool is there, and whose arguments fit it. */
interface Checked {
  turn: Turn;
  state: RunState;
  call: Call;
  tool: Tool;
  args: JsonObject;
}

const REPEATS_UNKNOWN =
  'A call like this was sent before, and may have taken effect. Look at that call first.';

/** What a call needs next. It is asked only while this worker has no call in flight. */
export function planCall(turn: Turn, state: RunState, call: Call): CallPlan {
  const { phase } = call;
  switch (phase.kind) {
    case 'requested':
      return check(turn, state, call, admit);
    case 'approved':
      return check(turn, state, call, start);
    case 'sent':
      return { kind: 'record', entry: { type: 'interrupted', callId: call.request.id } };
    case 'unknown':
      return check(turn, state, call, (checked) => afterUnknown(checked, phase.error));
    case 'succeeded':
      return !call.isReviewed && hasHook(turn, 'afterToolCall') && !hasChildAtWork(state)
        ? { kind: 'run_hook', hook: () => afterToolCall(turn, call, phase.result) }
        : { kind: 'nothing' };
    default:
      return { kind: 'nothing' };
  }
}

/** A hook that threw now would fail the run, and leave its children working for nobody. */
function hasChildAtWork(state: RunState): boolean {
  return callsOf(state, state.steps.at(-1)).some(({ phase }) => phase.kind === 'delegated');
}

function check(turn: Turn, state: RunState, call: Call, plan: (checked: Checked) => CallPlan) {
  const allowed = state.steps.at(-1)?.allowedTools;
  const tools = callableTools(turn.agent).filter(({ name }) => allowed?.includes(name) ?? true);
  const tool = tools.find(({ name }) => name === call.request.name);
  if (!tool) return failed(call, unknownTool(call.request.name, tools));
  // Once prepared, held or sent, the recorded arguments stand: they are what was approved.
  if (call.arguments) return plan({ turn, state, call, tool, args: call.arguments });

  const parsed = tool.parse(call.request.arguments);
  if (parsed.kind === 'invalid') return failed(call, parsed.error);
  if (!hasHook(turn, 'beforeToolCall'))
    return plan({ turn, state, call, tool, args: parsed.arguments });
  const hook = () => beforeToolCall(turn, call.request.id, tool, parsed.arguments);
  return { kind: 'run_hook', hook } as const;
}

function admit(checked: Checked): CallPlan {
  const { turn, call, tool, args } = checked;
  const verdict = verdictOn(
    { on: 'tool_call', toolName: tool.name, aliases: tool.aliases, args },
    turn.agent.rules,
    turn.run,
  );
  if (verdict.action === 'deny') {
    const callId = call.request.id;
    return { kind: 'record', entry: { type: 'call_denied', callId, reason: verdict.reason } };
  }
  if (repeatsCallInDoubt(checked)) return hold(checked, 'TOOL_CALL', REPEATS_UNKNOWN);
  return verdict.action === 'ask' ? hold(checked, 'TOOL_CALL', verdict.reason) : start(checked);
}

function start(checked: Checked): CallPlan {
  const { turn, state, call, tool, args } = checked;
  const callId = call.request.id;
  switch (tool.kind) {
    case 'callable':
      return attempt(checked, tool);
    case 'human':
      return hold(checked, 'QUESTION');
    case 'agent': {
      if ((state.start.parent?.depth ?? 0) >= LIMITS.subAgentDepth) {
        const message = `Sub-agents may be nested only ${LIMITS.subAgentDepth} deep.`;
        return failed(call, { code: 'too_deep', message });
      }
      const child = { childId: childRunId(turn.run.id, callId), choice: tool.choice };
      const input = { input: args.input as string };
      return { kind: 'record', entry: { type: 'delegated', callId, arguments: input, ...child } };
    }
  }
}

function afterUnknown(checked: Checked, error: CallError): CallPlan {
  const { call, tool } = checked;
  if (call.effect !== 'write') {
    return call.errors < LIMITS.repeatableAttempts ? start(checked) : failed(call, error);
  }
  return tool.kind === 'callable' && tool.onDoubt === 'report'
    ? { kind: 'record', entry: { type: 'left_unknown', callId: call.request.id } }
    : hold(checked, 'IN_DOUBT', `The call may or may not have taken effect. ${error.message}`);
}

function attempt({ turn, call, args }: Checked, tool: CallableTool): CallPlan {
  const callId = call.request.id;
  const key = idempotencyKey(turn.run.id, callId, args);
  const { effect } = tool;
  return {
    kind: 'attempt',
    tool,
    entry: { type: 'attempt', callId, arguments: args, effect, key },
  };
}

function hold({ state, call, tool, args }: Checked, kind: Held['kind'], reason?: string): CallPlan {
  const about = { callId: call.request.id, toolName: tool.name, arguments: args };
  return {
    kind: 'hold',
    entry: { type: 'held', holdId: holdId(state, call), kind, ...about, reason },
  };
}

function failed(call: Call, error: CallError): CallPlan {
  return { kind: 'record', entry: { type: 'call_failed', callId: call.request.id, error } };
}

function repeatsCallInDoubt({ turn, state, tool, args }: Checked): boolean {
  for (const run of [...turn.earlier, state]) {
    for (const call of run.calls.values()) {
      const isUnknownToModel = isInDoubt(call) || (run === state && call.succeededUnseen);
      if (call.request.name !== tool.name) continue;
      // A new child knows nothing of an earlier one, whatever it is asked.
      if (call.child?.writes?.some((write) => write.isInDoubt)) return true;
      if (!isUnknownToModel) continue;
      if (canonicalJson(call.arguments) === canonicalJson(args)) return true;
    }
  }
  return false;
}

function unknownTool(name: string, tools: Tool[]): CallError {
  const known = tools.map((tool) => tool.name).join(', ') || 'none';
  return { code: 'unknown_tool', message: `There is no tool "${name}". The tools are: ${known}.` };
}
