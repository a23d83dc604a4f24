import { createContext, Script } from 'node:vm';
import { countValues, type JsonObject } from '@holdpoint/core';
import type { ValidateFunction } from 'ajv';
import { compileSchema } from './schema';
import { outlineOf } from './schema-outline';

const TIME_LIMIT_MS = 500;
/** The most problems that a check may collect: the schema's size times the value's. */
const MOST_PROBLEMS = 1_000_000;
/** Keywords whose work is not bounded by those two sizes. */
const UNBOUNDED = [
  'pattern',
  'patternProperties',
  'format',
  'uniqueItems',
  '$ref',
  '$dynamicRef',
  '$recursiveRef',
];

export const TOO_COSTLY = `would take longer to check against the schema than the limit of ${TIME_LIMIT_MS} ms`;

/** Runs `check` on the value with this text. Undefined where that would cost too much. */
type Checker = <T>(text: string, check: (validate: ValidateFunction) => T) => T | undefined;

/** A schema can come from an organization, and the value from a model that it chose. */
export function checkerOf(schema: JsonObject): Checker {
  const { size, keywords } = outlineOf(schema);
  const isUnbounded = UNBOUNDED.some((keyword) => keywords.has(keyword));
  const thorough = compileSchema(schema, { allErrors: true });
  let hasty: ValidateFunction | undefined;

  return (text, check) => {
    if (size * countValues(text) <= MOST_PROBLEMS) {
      return isUnbounded ? withinTimeLimit(() => check(thorough)) : check(thorough);
    }
    // It collects the problems of every item, even where the first is enough.
    if (keywords.has('contains')) return undefined;
    const validate = (hasty ??= compileSchema(schema, { allErrors: false }));
    return withinTimeLimit(() => check(validate));
  };
}

const script = new Script('work()');
const scope = createContext({ work: undefined });

/** Only a script's time-out can stop code that never yields, such as a backtracking pattern. */
function withinTimeLimit<T>(work: () => T): T | undefined {
  scope.work = work;
  try {
    return script.runInContext(scope, { timeout: TIME_LIMIT_MS }) as T;
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    // A schema that refers to itself can use up the stack.
    if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' || name === 'RangeError') return undefined;
    throw error;
  } finally {
    scope.work = undefined;
  }
}
