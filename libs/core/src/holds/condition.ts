import type { ASTNode } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import type { Effect } from '../agent/definition';
import type { JsonObject } from '../json';
import type { RunUser } from '../person';
import { Environment } from './cel';
import { CostMeter } from './condition-cost';
import { compileConditionPattern } from './condition-pattern';
import { collectReads, type Reads } from './condition-reads';
import { listNodes, listOperands, findStringLiteral } from './condition-syntax';

/** What a rule's `when` can read. */
export interface Facts {
  args: JsonObject;
  tool: { name: string; effect: Effect | '' };
  user: RunUser;
  context: JsonObject;
  input: string;
}

const LONGEST_CONDITION = 2000;
const MOST_WORK = { condition: 4_000_000, subject: 12_000_000 };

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
    schema: {
      id: 'string',
      email: 'string',
      role: 'string',
      groups: 'list<string>',
      emailVerified: 'bool',
      externalId: 'string',
      organizationExternalId: 'string',
    },
  })
  .registerFunction('string.matchesRe2(string): bool', (text: string, pattern: string) =>
    compileConditionPattern(pattern).matcher(text).find(),
  );

// JSON has one kind of number and CEL has two, so `args.amount * 2` would otherwise be an error.
for (const [operator, calculate] of Object.entries(ARITHMETIC)) {
  const mixed = (a: number | bigint, b: number | bigint) => calculate(Number(a), Number(b));
  cel.registerOperator(`double ${operator} int: double`, mixed);
  cel.registerOperator(`int ${operator} double: double`, mixed);
}

type Program = ReturnType<Environment['parse']>;

/** Each condition's program, or why it has none. */
const programs = new LRUCache<string, Program | string>({
  max: 5000,
  maxSize: 500_000,
  sizeCalculation: (_, when) => when.length + 1,
});

/**
 * Tests conditions on one call or message. Only a plain `false` lets it past a rule: whatever
 * cannot be evaluated, or would take too long, matches, and is told to `onUnevaluated`.
 */
export function createConditionMatcher(
  facts: Facts,
  onUnevaluated?: (when: string) => void,
): (when: string | undefined) => boolean {
  let left = MOST_WORK.subject;
  const evaluate = (when: string): unknown => {
    const program = compileCondition(when);
    if (typeof program === 'string') return undefined;
    const limit = Math.min(left, MOST_WORK.condition);
    const meter = new CostMeter(limit);
    try {
      meter.charge(program.ast, facts);
      return program(facts);
    } catch {
      return undefined;
    } finally {
      left -= Math.min(meter.spent, limit);
    }
  };
  return (when) => {
    if (when === undefined) return true;
    const value = evaluate(when);
    if (typeof value !== 'boolean') onUnevaluated?.(when);
    return value !== false;
  };
}

/** Why a condition could never work, for the message at load. */
export function findConditionFault(when: string): string | undefined {
  const program = compileCondition(when);
  return typeof program === 'string' ? program : undefined;
}

/** What a condition reads, for the checks at load. */
export function listConditionReads(when: string): Reads {
  const program = compileCondition(when);
  return collectReads(typeof program === 'string' ? [] : listNodes(program.ast));
}

function compileCondition(when: string): Program | string {
  if (when.length > LONGEST_CONDITION) return `must be at most ${LONGEST_CONDITION} characters`;
  let program = programs.get(when);
  if (program === undefined) programs.set(when, (program = compile(when)));
  return program;
}

function compile(when: string): Program | string {
  try {
    const program = cel.parse(when);
    listNodes(program.ast).forEach(restrictSyntax);
    const { valid, type, error } = program.check();
    if (!valid) return getFirstLine(error);
    return type === 'bool' || type === 'dyn'
      ? program
      : `must be true or false, and is ${String(type)}`;
  } catch (error) {
    return getFirstLine(error);
  }
}

/** Refuses what `CostMeter` cannot bound, and replaces the library's backtracking `matches`. */
function restrictSyntax(node: ASTNode): void {
  if (node.op !== 'rcall') return;
  if (node.args[0] === 'bind') throw new Error('cel.bind is not supported');
  if (!node.args[0].startsWith('matches')) return;
  const pattern = findStringLiteral(listOperands(node)[1]);
  if (pattern === undefined) throw new Error('matches takes a pattern in quotes');
  compileConditionPattern(pattern);
  if (node.args[0] === 'matches') node.args[0] = 'matchesRe2';
}

function getFirstLine(error: unknown): string {
  return (error instanceof Error && error.message.split('\n')[0]) || 'is not valid CEL';
}
