import { Environment } from '@marcbachmann/cel-js';
import type { Effect } from '../agent/definition';
import type { JsonObject } from '../json';
import type { Person } from '../person';

/** What a rule's `when` can read. */
export interface Facts {
  args: JsonObject;
  tool: { name: string; effect: Effect | '' };
  user: Person;
  context: JsonObject;
  input: string;
}

const ARITHMETIC = {
  '+': (a: number, b: number) => a + b,
  '-': (a: number, b: number) => a - b,
  '*': (a: number, b: number) => a * b,
  '/': (a: number, b: number) => a / b,
  '%': (a: number, b: number) => a % b,
};

const cel = new Environment({ homogeneousAggregateLiterals: false })
  .registerVariable('args', 'map<string, dyn>')
  .registerVariable('context', 'map<string, dyn>')
  .registerVariable('input', 'string')
  .registerVariable({ name: 'tool', schema: { name: 'string', effect: 'string' } })
  .registerVariable({
    name: 'user',
    schema: { id: 'string', email: 'string', role: 'string', groups: 'list<string>' },
  });

// JSON has one kind of number and CEL has two, so `args.amount * 2` would otherwise be an error.
for (const [operator, calculate] of Object.entries(ARITHMETIC)) {
  const mixed = (a: number | bigint, b: number | bigint) => calculate(Number(a), Number(b));
  cel.registerOperator(`double ${operator} int: double`, mixed);
  cel.registerOperator(`int ${operator} double: double`, mixed);
}

/** Only a plain `false` lets a call past its rule: whatever cannot be evaluated matches. */
export function conditionMatches(when: string | undefined, facts: Facts): boolean {
  if (when === undefined) return true;
  try {
    return cel.evaluate(when, facts) !== false;
  } catch {
    return true;
  }
}

/** Why a condition could never work, for the message at load. */
export function faultInCondition(when: string): string | undefined {
  const { valid, type, error } = cel.check(when);
  if (!valid) return error?.message.split('\n')[0] ?? 'is not valid CEL';
  return type === 'bool' || type === 'dyn'
    ? undefined
    : `must be true or false, and is ${String(type)}`;
}
