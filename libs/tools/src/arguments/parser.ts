import {
  formatBytes,
  isJsonObject,
  isNestedDeeperThan,
  type JsonObject,
  LIMITS,
  type ParsedArguments,
  type Tool,
} from '@holdpoint/core';
import type { ErrorObject } from 'ajv';
import { cutMessage, hasInexactNumber } from '../result';
import { pathOf, stripRefusedNulls } from './nulls';
import { compileSchema } from './schema';

const LISTED_PROBLEMS = 10;

export function argumentParser(parameters: JsonObject): Tool['parse'] {
  const validate = compileSchema(parameters);
  const fits = (args: JsonObject): boolean => validate(args);
  return (text) => {
    const parsed = parseObject(text);
    if (parsed.kind === 'invalid' || fits(parsed.arguments)) return parsed;
    stripRefusedNulls(parsed.arguments, validate);
    if (fits(parsed.arguments)) return parsed;
    const problems = new Set(validate.errors?.slice(0, LISTED_PROBLEMS).map(describeProblem));
    return invalid(`do not fit the tool's schema: ${[...problems].join('; ')}`);
  };
}

function parseObject(text: string): ParsedArguments {
  if (Buffer.byteLength(text) > LIMITS.toolArgumentBytes) {
    return invalid(`are longer than ${formatBytes(LIMITS.toolArgumentBytes)}`);
  }
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    return invalid(`are not valid JSON (${(error as SyntaxError).message})`);
  }
  if (!isJsonObject(value)) return invalid('must be a JSON object');
  if (isNestedDeeperThan(value, LIMITS.nesting)) {
    return invalid(`are nested deeper than ${LIMITS.nesting} levels`);
  }
  if (hasInexactNumber(value)) {
    return invalid('hold a number too large to be exact, which must be sent as a string');
  }
  return { kind: 'valid', arguments: value };
}

function describeProblem(error: ErrorObject): string {
  const path = pathOf(error);
  const subject = path.length > 0 ? `"${path.join('.')}"` : 'the arguments';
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

function invalid(problem: string): ParsedArguments {
  const message = cutMessage(`The arguments ${problem}.`);
  return { kind: 'invalid', error: { code: 'invalid_arguments', message } };
}
