import { without, type Source } from './loading';
import type { Problem } from './problems';
import type { LocatedValue } from './reading/expansion';

const GUARDS = {
  approval: 'required|true|yes|on|null',
  effect: 'read|idempotent|write',
  on_doubt: 'ask|report',
};

/** How `approval` or `rules` begins, where it has become part of a text. */
const RULE_IN_TEXT =
  /(?:^|\s)(?:approval|rules) ?:[\s{[-]+(?:name|tools|on|when|action|reason|by|quorum|not_requester|expires):/;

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
  const words = SEARCHES.filter(({ key }) => !root.children?.has(key)).flatMap(({ key, inTool }) =>
    linesWith(inTool, '', root).map((line) => ({ file, line, message: advice(key) })),
  );
  return [...words, ...rulesInText({ file, root })];
}

export function guardsOutsideTools(agent: Source): Problem[] {
  const { file, root } = without(agent, ['tools']);
  const words = SEARCHES.flatMap(({ key, elsewhere }) =>
    linesWith(elsewhere, '', root).map((line) => ({ file, line, message: advice(key) })),
  );
  return [...words, ...rulesInText({ file, root })];
}

function rulesInText({ file, root }: Source): Problem[] {
  const message = 'a rule has no effect inside this text. Check its indentation';
  return linesWith(RULE_IN_TEXT, '', root).map((line) => ({ file, line, message }));
}

function advice(key: string): string {
  return `"${key}" has no effect here. Line it up with its tool's "type"`;
}

function linesWith(guard: RegExp, key: string, { value, line, children }: LocatedValue): number[] {
  if (children) return [...children].flatMap(([name, child]) => linesWith(guard, name, child));
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return guard.test(`${key}: ${text}`) || guard.test(text) ? [line] : [];
}
