import type { ToolCall } from '@holdpoint/client';
import { bold, dim, toExcerpt, styled, type Line, type Style } from './line';
import { toPrintableJson } from './printable';
import { formatDuration } from './quantities';

const MARKS: Record<ToolCall['status'], [Style, string]> = {
  HELD: ['yellow', '●'],
  RUNNING: ['cyan', '…'],
  SUCCEEDED: ['green', '✓'],
  FAILED: ['red', '✗'],
  DENIED: ['red', '✗'],
  IN_DOUBT: ['yellow', '?'],
  CANCELLED: ['dim', '-'],
};

/** One line, which fits 80 columns unless the tool's name is long. */
export function describeCall(call: ToolCall, columns = 120): Line {
  const [style, mark] = MARKS[call.status];
  const time = call.durationMs === null ? '' : ` ${formatDuration(call.durationMs)}`;
  const room = Math.max(30, columns - call.name.length - time.length - 10);
  const input = toExcerpt(toPrintableJson(call.arguments), Math.floor(room / 2));
  const outcome = toExcerpt(describeOutcome(call), room - input.length);
  return [styled(style, `${mark} `), bold(call.name), ` ${input}`, dim(` → ${outcome}${time}`)];
}

function describeOutcome({ status, result, error, isUnsure }: ToolCall): string {
  if (status === 'SUCCEEDED') return toPrintableJson(result);
  if (status === 'FAILED' && error)
    return `${isUnsure ? 'may have taken effect; ' : ''}${error.code}: ${error.message}`;
  return status.toLowerCase().replace('_', ' ');
}
