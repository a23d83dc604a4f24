import {
  formatBytes,
  isJsonObject,
  isNestedDeeperThan,
  type Json,
  type JsonObject,
  LIMITS,
  type ParsedArguments,
  type Tool,
} from '@holdpoint/core';
import type { ErrorObject, ValidateFunction } from 'ajv';
import { truncateMessage, hasInexactNumber } from '../result';
import { createChecker, TOO_COSTLY } from './schema-checker';

/** Restoring a null validates the whole value again, so the number of tries is capped. */
const MAX_SECOND_LOOKS = 32;
/** Defined and not assigned, because the key may be `__proto__`. */
const NULL_PROPERTY = { value: null, enumerable: true, writable: true, configurable: true };

const LISTED_PROBLEMS = 10;

export function argumentParser(parameters: JsonObject): Tool['parse'] {
  const checker = createChecker(parameters);
  return (text) => {
    const parsed = parseObject(text);
    if (parsed.kind === 'invalid') return parsed;
    return (
      checker(text, (validate) => coerceArguments(parsed.arguments, validate)) ??
      toInvalidArguments(TOO_COSTLY)
    );
  };
}

function coerceArguments(args: JsonObject, validate: ValidateFunction): ParsedArguments {
  const fits = (): boolean => validate(args);
  if (fits()) return { kind: 'valid', arguments: args };
  stripRefusedNulls(args, validate);
  if (fits()) return { kind: 'valid', arguments: args };
  return toInvalidArguments(
    `do not fit the tool's schema: ${describeProblems(validate, 'the arguments')}`,
  );
}

function parseObject(text: string): ParsedArguments {
  if (Buffer.byteLength(text) > LIMITS.toolArgumentBytes) {
    return toInvalidArguments(`are longer than ${formatBytes(LIMITS.toolArgumentBytes)}`);
  }
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    return toInvalidArguments(`are not valid JSON (${(error as SyntaxError).message})`);
  }
  if (!isJsonObject(value)) return toInvalidArguments('must be a JSON object');
  if (isNestedDeeperThan(value, LIMITS.nesting)) {
    return toInvalidArguments(`are nested deeper than ${LIMITS.nesting} levels`);
  }
  if (hasInexactNumber(value)) {
    return toInvalidArguments(
      'hold a number too large to be exact, which must be sent as a string',
    );
  }
  return { kind: 'valid', arguments: value };
}

function toInvalidArguments(problem: string): ParsedArguments {
  const message = truncateMessage(`The arguments ${problem}.`);
  return { kind: 'invalid', error: { code: 'invalid_arguments', message } };
}

/**
 * Models write null for what they mean to leave out. This removes the null properties that the
 * last validation complained of, which follows `$ref` and unions exactly as the validator does.
 */
function stripRefusedNulls(args: JsonObject, validate: ValidateFunction): void {
  const removed: [JsonObject, string][] = [];
  for (const path of (validate.errors ?? []).map(getErrorPath)) {
    const key = path.at(-1) ?? '';
    const parent = path.slice(0, -1).reduce<Json | undefined>(findChild, args);
    if (isJsonObject(parent) && findChild(parent, key) === null) {
      Reflect.deleteProperty(parent, key);
      removed.push([parent, key]);
    }
  }
  // A union's other branches also complain, of nulls that the fitting branch allows. Those go
  // back one at a time, where that leaves the value valid or brings it closer.
  const problems = () => (validate(args) ? 0 : (validate.errors?.length ?? 0));
  let fewest = problems();
  for (const [parent, key] of removed.slice(0, MAX_SECOND_LOOKS)) {
    Object.defineProperty(parent, key, NULL_PROPERTY);
    const count = problems();
    if (count === 0 || count < fewest) fewest = count;
    else Reflect.deleteProperty(parent, key);
  }
}

/** The keys that lead to the value that an error is about. */
function getErrorPath({ instancePath, params }: ErrorObject): string[] {
  const keys = instancePath.split('/').slice(1);
  const path = keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const unwanted: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  return typeof unwanted === 'string' ? [...path, unwanted] : path;
}

function findChild(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** What the last validation found, in words that a model can act on. `whole` names the value. */
export function describeProblems({ errors }: ValidateFunction, whole: string): string {
  const problems = errors?.slice(0, LISTED_PROBLEMS).map((error) => describe(error, whole));
  return [...new Set(problems)].join('; ');
}

function describe(error: ErrorObject, whole: string): string {
  const path = getErrorPath(error);
  const subject = path.length > 0 ? `"${path.join('.')}"` : whole;
  switch (error.keyword) {
    case 'required':
      return `"${[...path, error.params.missingProperty].join('.')}" is required`;
    case 'additionalProperties':
    case 'unevaluatedProperties':
      return `${subject} is not a known property`;
    case 'enum':
      return `${subject} must be one of ${JSON.stringify(error.params.allowedValues)}`;
    case 'const':
      return `${subject} must be ${JSON.stringify(error.params.allowedValue)}`;
    default:
      return `${subject} ${error.message ?? 'is not valid'}`;
  }
}
