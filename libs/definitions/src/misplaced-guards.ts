import { getSourcePart, omitKeys, type Source } from './loading';
import { FIXED_ACTION } from './omnigent/policy-schema';
import type { Problem } from './problems';
import type { LocatedValue } from './reading/parse-yaml';

const TOOL_GUARDS = {
  approval: 'required|true|yes|on|null',
  effect: 'read|idempotent|write',
  on_doubt: 'ask|report',
};

const SEARCHES = Object.entries(TOOL_GUARDS).map(([key, values]) => ({
  key,
  inTool: new RegExp(`\\b${key} ?: *(${values}) *$`, 'im'),
  // A prompt may well say "Manager approval: required", so there it must be a line of its own.
  elsewhere: new RegExp(`^ *${key} ?: *(${values}) *$|${key}:(${values})$`, 'm'),
}));

const RULE_KEY = '(name|tools|on|when|action|reason|by|quorum|not_requester|expires|on_expiry):';

/** How each of the other guards begins, even where a lost line end has joined it to a word. */
const OPENINGS = Object.entries({
  'a rule': `(approval|rules) ?:[\\s{[-]+${RULE_KEY}`,
  '"access"': 'access ?:[\\s{]+(organizations|groups):',
  '"budget"': 'budget ?:[\\s{]+(tokens|usd):',
  // Not after a word, as in "React hooks: use-cart.ts".
  '"hooks"': '(?<!\\w |[Ww]eb)hooks ?:[\\s["\'-]{1,80}\\S{1,200}\\.[cm]?[jt]s\\b',
  '"max_steps"': 'max_steps ?: *\\d+ *$',
  'a policy': `["']?omnigent\\.policies\\.function\\.${FIXED_ACTION}`,
}).map(([guard, opening]) => ({ guard, opening: new RegExp(opening, 'm') }));

/** Their values are the user's data, which may look like anything. */
const SAMPLES = ['examples', 'example', 'default', 'const', 'enum'];

/**
 * Indented too far, `approval: required` becomes a header, a property or a line of a description.
 * All of those are valid, and would leave the tool unguarded.
 */
export function findGuardsMisplacedInTool(tool: Source): Problem[] {
  const absent = SEARCHES.filter(({ key }) => !tool.root.children?.has(key));
  return [
    ...absent.flatMap(({ key, inTool }) => listGuardProblems(inTool, tool, formatToolAdvice(key))),
    ...findSwallowedGuards(tool),
  ];
}

/** The same for a prompt, a model's settings, and the keys of Omnigent's that are ignored. */
export function findGuardsOutsideTools(agent: Source): Problem[] {
  const parts = [
    omitKeys(agent, ['tools', 'policies', 'guardrails']),
    omitKeys(getSourcePart(agent, 'guardrails'), ['policies']),
  ];
  return parts.flatMap((part) => [
    ...SEARCHES.flatMap(({ key, elsewhere }) =>
      listGuardProblems(elsewhere, part, formatToolAdvice(key)),
    ),
    ...findSwallowedGuards(part),
  ]);
}

function findSwallowedGuards({ file, root }: Source): Problem[] {
  // The source's own keys are where they belong, so only their values are searched.
  return [...(root.children?.values() ?? [])].flatMap((value) => {
    const where = value.children ? 'here' : 'inside this text';
    return OPENINGS.flatMap(({ guard, opening }) =>
      listGuardProblems(
        opening,
        { file, root: value },
        `${guard} has no effect ${where}. Check its indentation`,
      ),
    );
  });
}

function formatToolAdvice(key: string): string {
  return `"${key}" has no effect here. Line it up with its tool's "type"`;
}

function listGuardProblems(guard: RegExp, { file, root }: Source, message: string): Problem[] {
  return findGuardLines(guard, '', root).map((line) => ({ file, line, message }));
}

function findGuardLines(
  guard: RegExp,
  key: string,
  node: LocatedValue,
  isSample = false,
): number[] {
  const { line, children } = node;
  if (!children) {
    const text = startOf(node);
    return guard.test(`${key}: ${text}`) || guard.test(text) ? [line] : [];
  }
  const inner = [...children].flatMap(([name, child]) =>
    findGuardLines(guard, name, child, isSample || SAMPLES.includes(name)),
  );
  if (inner.length > 0 || isSample) return inner;
  return guard.test(`${key}: ${startOf(node)}`) ? [line] : [];
}

/** How a value begins when it is written out: a mapping with its first key, a list with its first entry. */
function startOf({ value, children }: LocatedValue): string {
  const [first] = children ?? [];
  if (first) return Array.isArray(value) ? `- ${startOf(first[1])}` : `${first[0]}:`;
  return typeof value === 'string' ? value : JSON.stringify(value);
}
