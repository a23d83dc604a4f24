import type { Tool, ToolChecks } from '../agent/tool';
import { toCallFacts } from '../context/request';
import { runBeforeToolCall } from '../hooks/hook-entries';
import { HookFailure } from '../hooks/run-hook';
import type { Entry } from '../journal/entry';
import { toCanonicalJson, type JsonObject } from '../json';
import type { RunState } from '../state/run-state';
import type { Turn } from '../state/turn';

/** Runs the user's code that comes before the rules. Its outcome is recorded, and never asked again. */
export async function prepareCall(
  turn: Turn,
  state: RunState,
  callId: string,
  tool: Tool,
  asked: JsonObject,
): Promise<Entry> {
  const checks = findToolChecks(tool);
  const prepared = { type: 'call_prepared', callId } as const;
  if (!checks) return { ...prepared, arguments: await runBeforeToolCall(turn, tool, asked) };

  const { redactor } = turn.agent;
  const valid = await checks.validate(asked);
  if (valid.kind === 'invalid') {
    return { type: 'call_failed', callId, error: redactor.redactValue(valid.error) };
  }
  const args = await runBeforeToolCall(turn, tool, valid.arguments);
  const isChanged = toCanonicalJson(args) !== toCanonicalJson(valid.arguments);
  if (isChanged) await refuseUnlessKept(args, tool.name, checks);
  const source = isChanged ? args : valid.source;
  const approval = await checks.approval(args, { ...toCallFacts(turn, state, callId), source });
  return {
    ...prepared,
    arguments: args,
    source,
    approval: approval && redactor.redactValue(approval),
  };
}

export function findToolChecks(tool: Tool): ToolChecks | undefined {
  return tool.kind === 'callable' ? tool.checks : undefined;
}

async function refuseUnlessKept(args: JsonObject, name: string, checks: ToolChecks): Promise<void> {
  const again = await checks.validate(args);
  if (again.kind === 'valid' && toCanonicalJson(again.arguments) === toCanonicalJson(args)) return;
  const problem =
    again.kind === 'invalid' ? again.error.message : "The tool's schema would change it again.";
  throw new HookFailure(`The hook beforeToolCall changed a call of ${name}. ${problem}`);
}
