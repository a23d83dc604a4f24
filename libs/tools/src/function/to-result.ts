import { types } from 'node:util';
import { type Json, LIMITS } from '@holdpoint/core';
import { cutResult, parseResult } from '../result';
import { describeError } from './describe-error';

/** Whatever a function returned, as JSON. Never throws, because the call has already happened. */
export function toResult(value: unknown): Json {
  try {
    const text = typeof value === 'string' ? value : serialize(value);
    if (Buffer.byteLength(text) > LIMITS.toolResultBytes) return cutResult(text);
    return typeof value === 'string' ? text : parseResult(text);
  } catch (error) {
    return `[The call succeeded, but its result is not JSON: ${describeError(error)}]`;
  }
}

function serialize(root: unknown): string {
  const ancestors: { original: unknown; written: unknown }[] = [];
  const json = JSON.stringify(root, function (this: unknown, _key, original: unknown) {
    if (typeof original === 'bigint') return original.toString();
    if (typeof original !== 'object' || original === null) return original;
    while (ancestors.length > 0 && ancestors.at(-1)?.written !== this) ancestors.pop();
    if (ancestors.some((ancestor) => ancestor.original === original)) return '[Circular]';
    const written = plain(original);
    ancestors.push({ original, written });
    return written;
  }) as string | undefined;
  return json ?? 'null';
}

/** JSON would write each of these as `{}`. */
function plain(value: object): unknown {
  if (types.isMap(value)) return Object.fromEntries(value as Map<string, unknown>);
  if (types.isSet(value)) return [...value];
  if (types.isNativeError(value)) return { message: describeError(value) };
  return value;
}
