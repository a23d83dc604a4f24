import { without, type Source } from './loading';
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
export function guardsMisplacedInTool({ file, root }: Source): Problem[] {
  return SEARCHES.filter(({ key }) => !root.children?.has(key)).flatMap(({ key, inTool }) =>
    linesWith(inTool, '', root).map((line) => ({ file, line, message: advice(key) })),
  );
}

export function guardsOutsideTools(agent: Source): Problem[] {
  const { file, root } = without(agent, ['tools']);
  return SEARCHES.flatMap(({ key, elsewhere }) =>
    linesWith(elsewhere, '', root).map((line) => ({ file, line, message: advice(key) })),
  );
}

function advice(key: string): string {
  return `"${key}" has no effect here. Line it up with its tool's "type"`;
}

function linesWith(guard: RegExp, key: string, { value, line, children }: LocatedValue): number[] {
  if (children) return [...children].flatMap(([name, child]) => linesWith(guard, name, child));
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return guard.test(`${key}: ${text}`) || guard.test(text) ? [line] : [];
}
