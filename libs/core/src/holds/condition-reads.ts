import type { ASTNode } from '@marcbachmann/cel-js';
import { fieldOf, nodesOf, textOf } from './condition-syntax';

type Literal = string | number | boolean;

export interface Reads {
  variables: string[];
  /** `args.address.country` is `['address', 'country']`. */
  arguments: string[][];
  /** The arguments that `has(…)` tests for. */
  tested: string[];
  /** Each field that `==`, `!=` or `in` holds against a value that is written out. */
  comparisons: { path: string[]; value: Literal }[];
}

export function readsIn(nodes: ASTNode[]): Reads {
  const tests = nodes.filter((node) => node.op === 'call' && node.args[0] === 'has');
  const owners = new Set(nodes.map((node) => fieldOf(node)?.owner));
  const paths = nodes.filter((node) => !owners.has(node)).flatMap(argumentAt);
  // In `args.users.exists(user, user.role == "x")`, `user` is not the requester.
  const bound = nodes.flatMap((node) =>
    node.op === 'rcall' && node.args[2].length > 1 ? node.args[2].slice(0, 1).flatMap(idOf) : [],
  );
  return {
    variables: nodes.flatMap(idOf),
    arguments: [...new Map(paths.map((path) => [path.join('.'), path])).values()],
    tested: tests
      .flatMap(nodesOf)
      .flatMap(argumentAt)
      .flatMap((path) => path.slice(0, 1)),
    comparisons: nodes.flatMap(comparisonsAt).filter(({ path }) => !bound.includes(path[0] ?? '')),
  };
}

function idOf(node: ASTNode): string[] {
  return node.op === 'id' ? [node.args] : [];
}

function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === 'id') return [node.args];
  const field = fieldOf(node);
  return field && pathOf(field.owner)?.concat(field.name);
}

function argumentAt(node: ASTNode): string[][] {
  const [root, ...names] =
    (node.op === 'in' ? pathOf(node.args[1])?.concat(textOf(node.args[0]) ?? []) : pathOf(node)) ??
    [];
  return root === 'args' && names.length > 0 ? [names] : [];
}

function comparisonsAt(node: ASTNode): Reads['comparisons'] {
  if (node.op !== '==' && node.op !== '!=' && node.op !== 'in') return [];
  const [left, right] = node.args;
  if (node.op !== 'in') return [...compared(left, [right]), ...compared(right, [left])];
  return right.op === 'list' ? compared(left, right.args) : [];
}

function compared(field: ASTNode, others: ASTNode[]): Reads['comparisons'] {
  const path = pathOf(field);
  return path ? others.flatMap(literalOf).map((value) => ({ path, value })) : [];
}

function literalOf({ op, args }: ASTNode): Literal[] {
  if (op !== 'value' || typeof args === 'object') return [];
  return [typeof args === 'bigint' ? Number(args) : args];
}
