import type { ASTNode } from '@marcbachmann/cel-js';
import { compileConditionPattern } from './condition-pattern';
import { findFieldAccess, listOperands, findStringLiteral } from './condition-syntax';

/** Work is counted in characters read. A step of the interpreter is worth this many. */
const STEP = 100;
const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map'];
const SEARCHES = ['contains', 'indexOf', 'lastIndexOf', 'split'];
/** These can return more than they are given, by at most `GROWTH` times. */
const CONVERSIONS = ['bytes', 'string', 'hex', 'base64', 'lowerAscii', 'upperAscii', 'split'];
const GROWTH = 3;
const SCALAR_SIZE = 32;

/** A value itself, or for one that is computed, the most that its size and entries can be. */
type Bound = { value: unknown } | { size: number; entries?: number };
type Scope = ReadonlyMap<string, Bound>;

/**
 * Works out from the facts the most that a condition can cost, before it is evaluated. It counts
 * work and not time, so every process comes to the same verdict.
 */
export class CostMeter {
  spent = 0;

  constructor(private readonly limit: number) {}

  /** Throws as soon as the limit is passed. */
  charge(condition: ASTNode, facts: object): void {
    const variables = Object.entries<unknown>({ ...facts });
    this.computeBound(condition, new Map(variables.map(([name, value]) => [name, { value }])));
  }

  private computeBound(node: ASTNode, scope: Scope): Bound {
    this.spend(STEP);
    if (node.op === 'value') return { value: node.args };
    if (node.op === 'id') return scope.get(node.args) ?? { size: 1 };
    const field = findFieldAccess(node);
    if (field) return getFieldBound(this.computeBound(field.owner, scope), field.name);
    if (node.op === 'rcall' && LOOPS.includes(node.args[0]))
      return this.chargeLoop(node.args, scope);

    const sizes = listOperands(node).map((operand) => this.read(this.computeBound(operand, scope)));
    const size = sizes.reduce((sum, one) => sum + one, 1);
    if (node.op === 'list' || node.op === 'map') return { size, entries: node.args.length };
    return {
      size: node.op === 'call' || node.op === 'rcall' ? this.call(node, sizes, size) : size,
    };
  }

  private call(node: ASTNode & { op: 'call' | 'rcall' }, sizes: number[], total: number): number {
    const [name] = node.args;
    const [first = 0, second = 0] = sizes;
    const pattern = findStringLiteral(listOperands(node)[1]);
    if (name.startsWith('matches'))
      this.spend(first * compileConditionPattern(pattern ?? '').programSize());
    // The library reads a duration with a pattern that backtracks.
    if (name === 'duration') this.spend(first ** 3);
    if (SEARCHES.includes(name)) this.spend((first * second) / 16);
    // With a time zone, each builds a date formatter.
    if (name.startsWith('get') && second > 0) this.spend(100 * STEP);
    if (name === 'join') return this.spend(total + first * second);
    return CONVERSIONS.includes(name) ? this.spend(GROWTH * total + SCALAR_SIZE) : total;
  }

  private chargeLoop(
    [name, receiver, [variable, ...body]]: [string, ASTNode, ASTNode[]],
    scope: Scope,
  ) {
    const collection = this.computeBound(receiver, scope);
    const inner = new Map(scope);
    const made = { size: 1, entries: 0 };
    for (const entry of listEntryBounds(collection, this.read(collection))) {
      if (variable?.op === 'id') inner.set(variable.args, entry);
      for (const part of body) made.size += this.read(this.computeBound(part, inner));
      made.entries++;
    }
    if (name === 'filter') return collection;
    return name === 'map' ? made : { size: 1 };
  }

  private read(bound: Bound): number {
    return 'value' in bound ? this.measure(bound.value) : this.spend(bound.size);
  }

  private measure(value: unknown): number {
    if (typeof value === 'string' || value instanceof Uint8Array)
      return this.spend(value.length + 1);
    if (typeof value !== 'object' || value === null) return this.spend(1);
    const parts: unknown[] = Array.isArray(value) ? value : Object.entries(value).flat();
    this.spend((parts.length * STEP) / 10);
    return parts.reduce<number>((sum, part) => sum + this.measure(part), 1);
  }

  private spend(work: number): number {
    this.spent += work;
    if (this.spent > this.limit) throw new Error('The condition would take too long.');
    return work;
  }
}

function getFieldBound(owner: Bound, name: string): Bound {
  if (!('value' in owner)) return { size: owner.size };
  const { value } = owner;
  return { value: typeof value === 'object' && value !== null ? Reflect.get(value, name) : null };
}

function* listEntryBounds(collection: Bound, size: number): Iterable<Bound> {
  if (!('value' in collection)) {
    for (let left = collection.entries ?? size; left > 0; left--) yield { size };
    return;
  }
  const { value } = collection;
  if (typeof value !== 'object' || value === null) return;
  const entries: unknown[] = Array.isArray(value) ? value : Object.keys(value);
  for (const entry of entries) yield { value: entry };
}
