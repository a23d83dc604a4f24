import type { Rule } from '../agent/definition';
import type { CallableTool, CallError, Tool } from '../agent/tool';
import { callableTools } from '../context/offered-tools';
import { expiryOf } from '../holds/expiry';
import { rulesFor, verdictOn } from '../holds/rules';
import { afterToolCall } from '../hooks/hook-entries';
import { hasHook } from '../hooks/run-hook';
import type { Entry, Held } from '../journal/entry';
import type { JsonObject } from '../json';
import { LIMITS } from '../limits';
import { hasChildAtWork, type Call, type RunState } from '../state/run-state';
import { firstAllowance } from '../tree/allowances';
import type { PlannedAttempt } from './action';
import type { Turn } from './agent';
import { childRunId, holdId, idempotencyKey } from '../state/ids';
import { checksOf, prepareCall } from './prepare-call';
import { earlierDenial, repeatsCallInDoubt } from './repeats';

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
    case 'approved':
      return check(turn, state, call, admit);
    case 'sent':
      return { kind: 'record', entry: { type: 'interrupted', callId: call.request.id } };
    case 'unknown':
      if (call.effect === 'write') return afterUnknownWrite(turn, state, call, phase.error);
      return call.errors < LIMITS.repeatableAttempts
        ? check(turn, state, call, start)
        : failed(call, phase.error);
    case 'succeeded':
      // A hook that threw now would fail the run, and leave its children working for nobody.
      return !call.isReviewed && hasHook(turn, 'afterToolCall') && !hasChildAtWork(state)
        ? { kind: 'run_hook', hook: () => afterToolCall(turn, call, phase.result) }
        : { kind: 'nothing' };
    default:
      return { kind: 'nothing' };
  }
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
  if (!hasHook(turn, 'beforeToolCall') && !checksOf(tool))
    return plan({ turn, state, call, tool, args: parsed.arguments });
  const hook = () => prepareCall(turn, state, call.request.id, tool, parsed.arguments);
  return { kind: 'run_hook', hook } as const;
}

function admit(checked: Checked): CallPlan {
  const { turn, state, call, tool, args } = checked;
  const ruled = {
    name: tool.name,
    aliases: tool.aliases,
    effect: tool.kind === 'callable' ? tool.effect : 'write',
  };
  const subject = { tool: ruled, args, input: state.start.message };
  const inForce = turn.agent.rules.filter(({ inCode }) => !inCode || call.approval);
  const { action, rules, reason } = verdictOn(subject, inForce, turn.run, call.rules);
  const deny = (why: { rule?: Rule; reason?: string }): CallPlan => ({
    kind: 'record',
    entry: { type: 'call_denied', callId: call.request.id, arguments: args, ...why },
  });

  if (action === 'deny') return deny({ rule: rules[0], reason });
  // No approval outweighs a rule that denies, even one that was added while the call waited.
  if (call.phase.kind === 'approved') return start(checked);
  const denial = earlierDenial(state, tool.name, args);
  if (denial) return deny({ reason: denial.reason });
  const isRepeat = repeatsCallInDoubt(turn, state, checked);
  // The code may have gained its `needsApproval` after this run's version and rules were made.
  if (action === 'pass' && !isRepeat && !call.approval) return start(checked);
  return hold(checked, {
    kind: 'TOOL_CALL',
    rules,
    reason:
      [isRepeat && REPEATS_UNKNOWN, call.approval?.reason, reason].filter(Boolean).join('\n') ||
      undefined,
    expiry: expiryOf(rules, turn.now()),
    editing: { tool: ruled, parameters: tool.parameters, rules: rulesFor(ruled, turn.agent.rules) },
  });
}

function start(checked: Checked): CallPlan {
  const { turn, state, call, tool, args } = checked;
  const callId = call.request.id;
  switch (tool.kind) {
    case 'callable':
      return attempt(checked, tool);
    case 'human':
      return hold(checked, { kind: 'QUESTION', rules: [] });
    case 'agent': {
      if ((state.start.parent?.depth ?? 0) >= LIMITS.subAgentDepth) {
        const message = `Sub-agents may be nested only ${LIMITS.subAgentDepth} deep.`;
        return failed(call, { code: 'too_deep', message });
      }
      const child = { childId: childRunId(turn.run.id, callId), choice: tool.choice };
      const limits = { budget: turn.agent.budget, allowance: firstAllowance(state, turn.agent) };
      const input = { input: args.input as string };
      return {
        kind: 'record',
        entry: { type: 'delegated', callId, arguments: input, ...child, ...limits },
      };
    }
  }
}

/** Goes by the record, so the doubt stands even if the tool has since left its server's list. */
function afterUnknownWrite(turn: Turn, state: RunState, call: Call, error: CallError): CallPlan {
  const tool = turn.agent.tools().find(({ name }) => name === call.request.name);
  if (tool?.kind === 'callable' && tool.onDoubt === 'report') {
    return { kind: 'record', entry: { type: 'left_unknown', callId: call.request.id } };
  }
  const reason = `The call may or may not have taken effect. ${error.message}`;
  return hold(
    { turn, state, call, tool, args: call.arguments ?? {} },
    { kind: 'IN_DOUBT', rules: call.rules, reason, sent: call.sent },
  );
}

function attempt({ turn, call, args }: Checked, tool: CallableTool): CallPlan {
  const callId = call.request.id;
  const key = idempotencyKey(turn.run.id, callId, args);
  const { effect } = tool;
  return {
    kind: 'attempt',
    tool,
    entry: { type: 'attempt', callId, arguments: args, effect, key, at: turn.now() },
  };
}

function hold(
  { turn, state, call, tool, args }: Omit<Checked, 'tool'> & { tool?: Tool },
  terms: Pick<Held, 'kind' | 'rules' | 'reason' | 'expiry' | 'editing' | 'sent'>,
): CallPlan {
  const { id: callId, name: toolName } = call.request;
  const about = { holdId: holdId(state, callId), callId, toolName, arguments: args };
  const background = { toolDescription: tool?.description, openedAt: turn.now() };
  return { kind: 'hold', entry: { type: 'held', ...about, ...background, ...terms, votes: [] } };
}

function failed(call: Call, error: CallError): CallPlan {
  return { kind: 'record', entry: { type: 'call_failed', callId: call.request.id, error } };
}

function unknownTool(name: string, tools: Tool[]): CallError {
  const known = tools.map((tool) => tool.name).join(', ') || 'none';
  return { code: 'unknown_tool', message: `There is no tool "${name}". The tools are: ${known}.` };
}
