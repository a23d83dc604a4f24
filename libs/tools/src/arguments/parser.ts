import {
  formatBytes,
  isJsonObject,
  isNestedDeeperThan,
  type JsonObject,
  LIMITS,
  type ParsedArguments,
  type Tool,
} from '@holdpoint/core';
import { cutMessage, hasInexactNumber } from '../result';
import { stripRefusedNulls } from './nulls';
import { describeProblems } from './problems';
import { compileSchema } from './schema';

export function argumentParser(parameters: JsonObject): Tool['parse'] {
  const validate = compileSchema(parameters);
  const fits = (args: JsonObject): boolean => validate(args);
  return (text) => {
    const parsed = parseObject(text);
    if (parsed.kind === 'invalid' || fits(parsed.arguments)) return parsed;
    stripRefusedNulls(parsed.arguments, validate);
    if (fits(parsed.arguments)) return parsed;
    return invalid(`do not fit the tool's schema: ${describeProblems(validate, 'the arguments')}`);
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

function invalid(problem: string): ParsedArguments {
  const message = cutMessage(`The arguments ${problem}.`);
  return { kind: 'invalid', error: { code: 'invalid_arguments', message } };
}
