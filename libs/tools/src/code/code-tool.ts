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
import { createFunctionCaller, type ToolFunction } from '../function/function-tool';
import { runWithTimeout } from '../function/timeout';
import type { HostFolders } from '../host-folders';
import { parseResult, toResult } from '../result';
import { prepareInput, validateInput } from './input';

const CHECK_TIMEOUT_MS = 60_000;

interface Part {
  type: string;
  text?: string;
}

/** An AI SDK tool, as the core calls it. */
export function createCodeTool(
  { name, description, parameters, effect, onDoubt, repeat, timeoutMs }: FunctionToolDefinition,
  code: ToolCode | undefined,
  folders: HostFolders,
): CallableTool {
  if (!code?.execute) throw new Error("The agent's file no longer has this tool's code.");
  const { execute } = code;
  const call: CallableTool['call'] = async (args, facts) => {
    let forModel = {};
    const attempt: ToolFunction = async (_args, context) => {
      const input = await prepareInput(code, args, facts.source, folders);
      context.signal.throwIfAborted();
      const options = { ...context, ...toCodeOptions(facts), abortSignal: context.signal };
      const output = await resolveLastValue(execute(input, options));
      forModel = await computeModelOutput(code, { toolCallId: facts.callId, input, output });
      return output;
    };
    const report = await createFunctionCaller(attempt, timeoutMs, folders)(args, facts);
    return { ...report, ...forModel };
  };
  return {
    ...{ kind: 'callable', name, description, parameters, effect, onDoubt, repeat, call },
    parse: code.validate ? createLenientParser(parameters) : argumentParser(parameters),
    checks: {
      validate: (args) => validateInput(code, args, CHECK_TIMEOUT_MS),
      approval: (args, facts) => checkApprovalNeed(code, args, facts, folders),
    },
  };
}

/** The tool's own schema has the last word: it may coerce what its JSON Schema would refuse. */
function createLenientParser(parameters: JsonObject): Tool['parse'] {
  const [strict, loose] = [argumentParser(parameters), argumentParser({})];
  return (text) => {
    const parsed = strict(text);
    return parsed.kind === 'valid' ? parsed : loose(text);
  };
}

/** Only a plain `false` lets a call pass. */
async function checkApprovalNeed(
  code: ToolCode,
  args: JsonObject,
  facts: CallFacts,
  folders: HostFolders,
): Promise<ApprovalNeed | undefined> {
  const { needsApproval = false } = code;
  if (typeof needsApproval === 'boolean') return needsApproval ? {} : undefined;
  const ask = async () =>
    needsApproval(await prepareInput(code, args, facts.source, folders), toCodeOptions(facts));
  try {
    const answer = await runWithTimeout(ask(), CHECK_TIMEOUT_MS, () => {
      throw new Error(`It did not return within ${CHECK_TIMEOUT_MS / 1000} s.`);
    });
    if (typeof answer !== 'boolean') throw new Error('It returned neither true nor false.');
    return answer ? {} : undefined;
  } catch (error) {
    return { reason: `Held because needsApproval failed: ${describeError(error, folders)}` };
  }
}

function toCodeOptions({ run, callId, messages }: CallFacts): CodeOptions {
  return {
    toolCallId: callId,
    messages: messages().map(toCodeMessage),
    experimental_context: structuredClone(run.context),
  };
}

/** Of a tool that yields its progress, the last value is the result. */
async function resolveLastValue(returned: unknown): Promise<unknown> {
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
async function computeModelOutput(
  { toModelOutput }: ToolCode,
  call: { toolCallId: string; input: unknown; output: unknown },
): Promise<Pick<AttemptReport, 'modelText'>> {
  if (!toModelOutput) return {};
  try {
    const { type, value, reason } = (await toModelOutput(call)) as Record<string, unknown>;
    const result = toResult(type === 'content' ? joinText(value as Part[]) : (value ?? reason));
    return { modelText: typeof result === 'string' ? result : JSON.stringify(result) };
  } catch (error) {
    // Never falls back to the raw result: the function may exist to hide it from the model.
    return { modelText: `[The call succeeded, but toModelOutput failed: ${describeError(error)}]` };
  }
}

function joinText(parts: Part[]): string {
  return parts.map(({ type, text }) => text ?? `[A part of type ${type} was left out.]`).join('\n');
}
