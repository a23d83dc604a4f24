import type { Problem } from './problems';
import type { LocatedValue } from './reading/expansion';

const GUARDS = {
  approval: 'required|true|yes|on|null',
  effect: 'read|idempotent|write',
  on_doubt: 'ask|report',
};

const SEARCHES = Object.entries(GUARDS).map(([key, values]) => ({
  key,
  inTool: new RegExp(`\\b${key} ?: *(${values}) *$`, 'im'),
  // A prompt may well say "Manager approval: required", so there it must be a line of its own.
  elsewhere: new RegExp(`^ *${key} ?: *(${values}) *$|${key}:(${values})$`, 'm'),
}));

/**
 * Indented too far, `approval: required` becomes a header, a property or a line of a description.
 * All of those are valid, and would leave the tool unguarded.
 */
export function misplacedGuards(file: string, root: LocatedValue): Problem[] {
  const tools = [...(root.children?.get('tools')?.children?.values() ?? [])];
  const rest = [...(root.children ?? [])].filter(([key]) => key !== 'tools');
  return SEARCHES.flatMap(({ key, inTool, elsewhere }) => {
    const lines = [
      ...tools.flatMap((tool) => (tool.children?.has(key) ? [] : linesWith(inTool, '', tool))),
      ...rest.flatMap(([name, node]) => linesWith(elsewhere, name, node)),
    ];
    const message = `"${key}" has no effect here. Line it up with its tool's "type"`;
    return lines.map((line) => ({ file, line, message }));
  });
}

function linesWith(guard: RegExp, key: string, { value, line, children }: LocatedValue): number[] {
  if (children) return [...children].flatMap(([name, child]) => linesWith(guard, name, child));
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return guard.test(`${key}: ${text}`) || guard.test(text) ? [line] : [];
}
