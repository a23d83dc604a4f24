import { formatBytes } from '@holdpoint/core';
import type { FormattedExecutionResult } from 'graphql';

/** Room for a full page of runs, each with the largest message. */
const MAX_RESPONSE_BYTES = 128 * 1024 * 1024;

/** JSON writes most of these in six characters. */
const RARE_CONTROL = /[^\P{Cc}\t\n\r]/u;

const TOO_LARGE: FormattedExecutionResult = {
  errors: [
    {
      message: `The operation ran, but its answer is larger than the limit of ${formatBytes(MAX_RESPONSE_BYTES)}. Ask for less.`,
      extensions: { code: 'INVALID' },
    },
  ],
};

export function stringifyWithinLimit(result: FormattedExecutionResult): string {
  return JSON.stringify(enforceResponseLimit(result));
}

/** Aliases can repeat one large value at little cost. It is shared until here, so measure first. */
export function enforceResponseLimit(result: FormattedExecutionResult): FormattedExecutionResult {
  return computeRemainingBytes(result, MAX_RESPONSE_BYTES) < 0 ? TOO_LARGE : result;
}

/** Never overestimates a value's size, and stops as soon as the room is used up. */
function computeRemainingBytes(value: unknown, room: number): number {
  if (typeof value === 'string') {
    return room - (RARE_CONTROL.test(value) ? JSON.stringify(value).length : value.length + 2);
  }
  if (typeof value !== 'object' || value === null) return room - 1;
  let left = room - 2;
  if (!Array.isArray(value)) for (const key in value) left -= key.length;
  for (const inner of Object.values(value)) {
    if (left < 0) break;
    left = computeRemainingBytes(inner, left);
  }
  return left;
}
