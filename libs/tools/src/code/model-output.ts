import type { AttemptReport } from '@holdpoint/core';
import type { ToolCode } from '@holdpoint/definitions';
import { describeError } from '../function/describe-error';
import { toResult } from '../function/to-result';

interface Part {
  type: string;
  text?: string;
}

/** What the model reads in place of the result. Never rejects, because the call has happened. */
export async function modelOutputOf(
  { toModelOutput }: ToolCode,
  call: { toolCallId: string; input: unknown; output: unknown },
): Promise<Pick<AttemptReport, 'modelText'>> {
  if (!toModelOutput) return {};
  try {
    const { type, value, reason } = (await toModelOutput(call)) as Record<string, unknown>;
    const result = toResult(type === 'content' ? textOf(value as Part[]) : (value ?? reason));
    return { modelText: typeof result === 'string' ? result : JSON.stringify(result) };
  } catch (error) {
    // Not the result itself, which the function may be there to keep from the model.
    return { modelText: `[The call succeeded, but toModelOutput failed: ${describeError(error)}]` };
  }
}

function textOf(parts: Part[]): string {
  return parts.map(({ type, text }) => text ?? `[A part of type ${type} was left out.]`).join('\n');
}
