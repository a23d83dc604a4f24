import type { ASTNode } from '@marcbachmann/cel-js';

export function listOperands(node: ASTNode): ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
      return [];
    case '.':
    case '.?':
      return [node.args[0]];
    case '!_':
    case '-_':
      return [node.args];
    case 'call':
      return node.args[1];
    case 'rcall':
      return [node.args[1], ...node.args[2]];
    case 'map':
      return node.args.flat();
    default:
      return node.args;
  }
}

export function listNodes(node: ASTNode): ASTNode[] {
  return [node, ...listOperands(node).flatMap(listNodes)];
}

export function findStringLiteral(node: ASTNode | undefined): string | undefined {
  return node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

/** The two parts of `owner.name` or `owner['name']`. */
export function findFieldAccess(node: ASTNode): { owner: ASTNode; name: string } | undefined {
  if (node.op === '.') return { owner: node.args[0], name: node.args[1] };
  if (node.op !== '[]') return undefined;
  const name = findStringLiteral(node.args[1]);
  return name === undefined ? undefined : { owner: node.args[0], name };
}
