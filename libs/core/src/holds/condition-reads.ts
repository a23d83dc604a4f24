import type { ASTNode } from '@marcbachmann/cel-js';
import { findFieldAccess, listNodes, findStringLiteral } from './condition-syntax';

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

export function collectReads(nodes: ASTNode[]): Reads {
  const tests = nodes.filter((node) => node.op === 'call' && node.args[0] === 'has');
  const owners = new Set(nodes.map((node) => findFieldAccess(node)?.owner));
  const paths = nodes.filter((node) => !owners.has(node)).flatMap(listArgumentPaths);
  // In `args.users.exists(user, user.role == "x")`, `user` is not the requester.
  const bound = nodes.flatMap((node) =>
    node.op === 'rcall' && node.args[2].length > 1
      ? node.args[2].slice(0, 1).flatMap(getIdentifier)
      : [],
  );
  return {
    variables: nodes.flatMap(getIdentifier),
    arguments: [...new Map(paths.map((path) => [path.join('.'), path])).values()],
    tested: tests
      .flatMap(listNodes)
      .flatMap(listArgumentPaths)
      .flatMap((path) => path.slice(0, 1)),
    comparisons: nodes
      .flatMap(listComparisons)
      .filter(({ path }) => !bound.includes(path[0] ?? '')),
  };
}

function getIdentifier(node: ASTNode): string[] {
  return node.op === 'id' ? [node.args] : [];
}

function findPath(node: ASTNode): string[] | undefined {
  if (node.op === 'id') return [node.args];
  const field = findFieldAccess(node);
  return field && findPath(field.owner)?.concat(field.name);
}

function listArgumentPaths(node: ASTNode): string[][] {
  const [root, ...names] =
    (node.op === 'in'
      ? findPath(node.args[1])?.concat(findStringLiteral(node.args[0]) ?? [])
      : findPath(node)) ?? [];
  return root === 'args' && names.length > 0 ? [names] : [];
}

function listComparisons(node: ASTNode): Reads['comparisons'] {
  if (node.op !== '==' && node.op !== '!=' && node.op !== 'in') return [];
  const [left, right] = node.args;
  if (node.op !== 'in') return [...toComparisons(left, [right]), ...toComparisons(right, [left])];
  return right.op === 'list' ? toComparisons(left, right.args) : [];
}

function toComparisons(field: ASTNode, others: ASTNode[]): Reads['comparisons'] {
  const path = findPath(field);
  return path ? others.flatMap(toLiterals).map((value) => ({ path, value })) : [];
}

function toLiterals({ op, args }: ASTNode): Literal[] {
  if (op !== 'value' || typeof args === 'object') return [];
  return [typeof args === 'bigint' ? Number(args) : args];
}
