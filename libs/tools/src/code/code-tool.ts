import type {
  ApprovalNeed,
  AttemptReport,
  CallableTool,
  CallFacts,
  CodeMessage,
  CodeOptions,
  FunctionToolDefinition,
  JsonObject,
  Message,
  Tool,
} from '@holdpoint/core';
import type { ToolCode } from '@holdpoint/definitions';
import { argumentParser } from '../arguments/parser';
import { describeError } from '../function/describe-error';
import { functionCaller, type ToolFunction } from '../function/function-tool';
import { withinTime } from '../function/within-time';
import type { HostFolders } from '../host-folders';
import { parseResult, toResult } from '../result';
import { inputFor, validateInput } from './input';

const CHECK_TIMEOUT_MS = 60_000;

interface Part {
  type: string;
  text?: string;
}

/** An AI SDK tool, as the core calls it. */
export function codeTool(
  { name, description, parameters, effect, onDoubt, repeat, timeoutMs }: FunctionToolDefinition,
  code: ToolCode | undefined,
  folders: HostFolders,
): CallableTool {
  if (!code?.execute) throw new Error("The agent's file no longer has this tool's code.");
  const { execute } = code;
  const call: CallableTool['call'] = async (args, facts) => {
    let forModel = {};
    const attempt: ToolFunction = async (_args, context) => {
      const input = await inputFor(code, args, facts.source, folders);
      context.signal.throwIfAborted();
      const options = { ...context, ...optionsOf(facts), abortSignal: context.signal };
      const output = await lastOf(execute(input, options));
      forModel = await modelOutputOf(code, { toolCallId: facts.callId, input, output });
      return output;
    };
    const report = await functionCaller(attempt, timeoutMs, folders)(args, facts);
    return { ...report, ...forModel };
  };
  return {
    ...{ kind: 'callable', name, description, parameters, effect, onDoubt, repeat, call },
    parse: code.validate ? lenientParser(parameters) : argumentParser(parameters),
    checks: {
      validate: (args) => validateInput(code, args, CHECK_TIMEOUT_MS),
      approval: (args, facts) => approvalOf(code, args, facts, folders),
    },
  };
}

/** The tool's own schema has the last word: it may coerce what its JSON Schema would refuse. */
function lenientParser(parameters: JsonObject): Tool['parse'] {
  const [strict, loose] = [argumentParser(parameters), argumentParser({})];
  return (text) => {
    const parsed = strict(text);
    return parsed.kind === 'valid' ? parsed : loose(text);
  };
}

/** Only a plain `false` lets a call pass. */
async function approvalOf(
  code: ToolCode,
  args: JsonObject,
  facts: CallFacts,
  folders: HostFolders,
): Promise<ApprovalNeed | undefined> {
  const { needsApproval = false } = code;
  if (typeof needsApproval === 'boolean') return needsApproval ? {} : undefined;
  const ask = async () =>
    needsApproval(await inputFor(code, args, facts.source, folders), optionsOf(facts));
  try {
    const answer = await withinTime(ask(), CHECK_TIMEOUT_MS, () => {
      throw new Error(`It did not return within ${CHECK_TIMEOUT_MS / 1000} s.`);
    });
    if (typeof answer !== 'boolean') throw new Error('It returned neither true nor false.');
    return answer ? {} : undefined;
  } catch (error) {
    return { reason: `Held because needsApproval failed: ${describeError(error, folders)}` };
  }
}

function optionsOf({ run, callId, messages }: CallFacts): CodeOptions {
  return {
    toolCallId: callId,
    messages: messages().map(toCodeMessage),
    experimental_context: structuredClone(run.context),
  };
}

/** Of a tool that yields its progress, the last value is the result. */
async function lastOf(returned: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  let last: unknown;
  for await (const value of returned as AsyncIterable<unknown>) last = value;
  return last;
}

function toCodeMessage(message: Message): CodeMessage {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: message.text };
    case 'assistant': {
      const text = message.text ? [{ type: 'text', text: message.text } as const] : [];
      const calls = message.calls.map(({ id, name, arguments: args }) => ({
        type: 'tool-call' as const,
        toolCallId: id,
        toolName: name,
        input: parseResult(args),
      }));
      return { role: 'assistant', content: [...text, ...calls] };
    }
    case 'tool': {
      const { callId: toolCallId, name: toolName, content: value, isError } = message;
      const output = { type: isError ? 'error-text' : 'text', value } as const;
      return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
    }
  }
}

/** What the model reads in place of the result. Never rejects, because the call has happened. */
async function modelOutputOf(
  { toModelOutput }: ToolCode,
  call: { toolCallId: string; input: unknown; output: unknown },
): Promise<Pick<AttemptReport, 'modelText'>> {
  if (!toModelOutput) return {};
  try {
    const { type, value, reason } = (await toModelOutput(call)) as Record<string, unknown>;
    const result = toResult(type === 'content' ? textOf(value as Part[]) : (value ?? reason));
    return { modelText: typeof result === 'string' ? result : JSON.stringify(result) };
  } catch (error) {
    // Never falls back to the raw result: the function may exist to hide it from the model.
    return { modelText: `[The call succeeded, but toModelOutput failed: ${describeError(error)}]` };
  }
}

function textOf(parts: Part[]): string {
  return parts.map(({ type, text }) => text ?? `[A part of type ${type} was left out.]`).join('\n');
}
