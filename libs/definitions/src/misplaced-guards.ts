import type { Problem } from './problems';
import type { LocatedValue } from './reading/expansion';

const GUARD =
  /^[ \t]*(approval(?= ?: *(?:required|true|yes|on|null) *$)|effect(?= ?: *(?:read|idempotent|write) *$)|on_doubt(?= ?: *(?:ask|report) *$))|approval:required/im;

/**
 * Indented too far, `approval: required` becomes a header, a property or a line of a description.
 * All of those are valid, and would leave the tool unguarded.
 */
export function misplacedGuards(file: string, node: LocatedValue, path: string[] = []): Problem[] {
  const found = [...(node.children ?? [])].flatMap(([key, child]) =>
    misplacedGuards(file, child, [...path, key]),
  );
  if (typeof node.value === 'object' && node.value !== null) return found;

  const isToolKey = path.length === 3 && path[0] === 'tools';
  const text = String(node.value);
  const match =
    GUARD.exec(text) ?? (isToolKey ? null : GUARD.exec(`${path.at(-1) ?? ''}: ${text}`));
  if (!match) return [];
  const message = `"${match[1] ?? 'approval'}" has no effect here. Line it up with its tool's "type"`;
  return [{ file, line: node.line, message }];
}
