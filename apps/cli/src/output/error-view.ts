import { HoldpointError } from '@holdpoint/client';
import { dim, toLines, styled, type Line } from './line';

/** A server's message can repeat what a model or another member wrote. */
export function describeError(error: unknown): Line[] {
  const [first = [], ...rest] = toLines(error instanceof Error ? error.message : String(error));
  const code = error instanceof HoldpointError ? [dim(` (${error.code})`)] : [];
  return [[styled('red', 'holdpoint: '), ...first, ...code], ...rest];
}
