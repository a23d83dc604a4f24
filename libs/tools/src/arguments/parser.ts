import {
  formatBytes,
  isJsonObject,
  isNestedDeeperThan,
  type JsonObject,
  LIMITS,
  type ParsedArguments,
  type Tool,
} from '@holdpoint/core';
import type { ValidateFunction } from 'ajv';
import { cutMessage, hasInexactNumber } from '../result';
import { checkerOf, TOO_COSTLY } from './schema-checker';
import { stripRefusedNulls } from './nulls';
import { describeProblems } from './problems';

export function argumentParser(parameters: JsonObject): Tool['parse'] {
  const checker = checkerOf(parameters);
  return (text) => {
    const parsed = parseObject(text);
    if (parsed.kind === 'invalid') return parsed;
    return checker(text, (validate) => fitted(parsed.arguments, validate)) ?? invalid(TOO_COSTLY);
  };
}

function fitted(args: JsonObject, validate: ValidateFunction): ParsedArguments {
  const fits = (): boolean => validate(args);
  if (fits()) return { kind: 'valid', arguments: args };
  stripRefusedNulls(args, validate);
  if (fits()) return { kind: 'valid', arguments: args };
  return invalid(`do not fit the tool's schema: ${describeProblems(validate, 'the arguments')}`);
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

function invalid(problem: string): ParsedArguments {
  const message = cutMessage(`The arguments ${problem}.`);
  return { kind: 'invalid', error: { code: 'invalid_arguments', message } };
}
