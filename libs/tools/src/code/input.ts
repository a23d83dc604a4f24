import { types } from 'node:util';
import {
  toCanonicalJson,
  isJsonObject,
  isPlainObject,
  type JsonObject,
  ToolError,
  type ValidatedArguments,
} from '@holdpoint/core';
import type { ToolCode } from '@holdpoint/definitions';
import { describeError } from '../function/describe-error';
import { runWithTimeout } from '../function/timeout';
import type { HostFolders } from '../host-folders';
import { truncateMessage, toResult } from '../result';

const INVALID = 'invalid_arguments';

/** What the tool's schema makes of the arguments, in the form that is recorded and approved. */
export async function validateInput(
  code: ToolCode,
  args: JsonObject,
  timeoutMs: number,
): Promise<ValidatedArguments> {
  try {
    const { value, shown } = await runWithTimeout(applySchema(code, args), timeoutMs, () => {
      throw new Error(`The tool's schema did not answer within ${timeoutMs / 1000} s.`);
    });
    return { kind: 'valid', arguments: shown, ...(!isData(value) && { source: args }) };
  } catch (error) {
    return { kind: 'invalid', error: { code: INVALID, message: describeError(error) } };
  }
}

/** The recorded arguments as the tool's functions take them. Throws rather than give any others. */
export async function prepareInput(
  code: ToolCode,
  args: JsonObject,
  source: JsonObject | undefined,
  folders: HostFolders,
): Promise<unknown> {
  if (!source) return folders.restore(args);
  const { value, shown } = await applySchema(code, source);
  if (toCanonicalJson(shown) === toCanonicalJson(args)) {
    return isData(value) ? folders.restore(args) : value;
  }
  const problem = `Nothing was done: the tool's schema would change its recorded arguments to ${JSON.stringify(shown)}.`;
  throw new ToolError(INVALID, truncateMessage(problem));
}

async function applySchema({ validate }: ToolCode, args: JsonObject) {
  const result = validate ? await validate(structuredClone(args)) : { value: args };
  if ('problem' in result) {
    throw new ToolError(INVALID, `The arguments do not fit the tool's schema: ${result.problem}`);
  }
  const shown = toResult(result.value);
  if (!isJsonObject(shown)) {
    throw new ToolError(INVALID, "The tool's schema must give an object that JSON can show.");
  }
  const [hidden] = findNonJsonPaths(result.value);
  if (hidden === undefined) return { value: result.value, shown };
  throw new ToolError(INVALID, `JSON cannot show what the tool's schema made of "${hidden}".`);
}

/** Whether JSON gives it back as it is. */
function isData(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isData);
  if (isPlainObject(value)) {
    return Object.values(value).every((inner) => inner === undefined || isData(inner));
  }
  return value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value);
}

/** The paths of the values that JSON drops, or writes as `null` or `{}`: no approver would see them. */
function findNonJsonPaths(value: unknown, path: string[] = [], seen = new Set<object>()): string[] {
  if (isHidden(value)) return [path.join('.')];
  if (typeof value !== 'object' || value === null || 'toJSON' in value || seen.has(value))
    return [];
  seen.add(value);
  return listEntries(value).flatMap(([key, inner]) =>
    findNonJsonPaths(inner, [...path, String(key)], seen),
  );
}

function isHidden(value: unknown): boolean {
  if (typeof value === 'number' || types.isDate(value)) return !Number.isFinite(Number(value));
  if (typeof value === 'function' || typeof value === 'symbol') return true;
  if (typeof value !== 'object' || value === null) return false;
  const isContainer = Array.isArray(value) || types.isMap(value) || types.isSet(value);
  if (isContainer || isPlainObject(value) || 'toJSON' in value) return false;
  return Object.keys(value).length === 0;
}

function listEntries(value: object): [unknown, unknown][] {
  if (types.isMap(value)) return [...value];
  return Object.entries(types.isSet(value) ? [...value] : value);
}
