import { findConditionFault, listConditionReads, ROLES } from '@holdpoint/core';
import { z } from 'zod';
import { findComparisonFault } from '../rules/tool-checks';
import { durationUpTo } from './duration';
import { findReasonFault } from './references';
import {
  toZodCheck,
  filledText,
  mapping,
  oneOrMore,
  normalizeCase,
  wholeNumber,
  word,
} from './primitives';

const MOST = { rules: 100, listed: 100, quorum: 100, name: 100, reason: 1000, days: 90 };

const APPROVING_ROLES = ROLES.filter((role) => role !== 'VIEWER').map((role) => role.toLowerCase());
const APPROVER_FORMS =
  'must be role:NAME, group:NAME or user:ADDRESS, with no space after the colon';

const APPROVAL_FORMS =
  'must be "required", or the keys of a rule. For a tool that needs no approval, leave the key out';

/** The keys that only an `ask` has a use for. */
const ASKING_KEYS = ['by', 'quorum', 'not_requester', 'expires', 'on_expiry'] as const;

const YES = /^(true|yes|on)$/i;
const NO = /^(false|no|off)$/i;

/** Indented too far below a block of text, a key becomes part of it, and the rule is weaker. */
const SWALLOWED_KEY =
  /\b(by:\s*[-[]?\s*["']?(role|group|user):|quorum: *["']?\d|not_requester:|action:\s*["']?deny|expires:\s*["']?\d+[a-z]\b|on_expiry:|on: *["']?input\b)|(^|\s)- +(name|tools|on|when|action): /i;

/** PostgreSQL's JSON can hold neither a NUL nor half of a surrogate pair. */
const storable = filledText.regex(/^[^\0\p{Cs}]*$/u, 'has a character that cannot be stored');

function text(longest: number) {
  return storable.max(longest, { error: `must be at most ${longest} characters`, abort: true });
}

function prose(key: string, longest: number) {
  return text(longest).refine(
    (typed) => !SWALLOWED_KEY.test(typed),
    `has a key of a rule inside its text. Line that key up with "${key}"`,
  );
}

function list<T>(entry: z.ZodType<T>, whenEmpty: string) {
  return oneOrMore(entry)
    .refine((entries) => entries.length > 0, `must not be empty. ${whenEmpty}`)
    .refine(({ length }) => length <= MOST.listed, `can have at most ${MOST.listed} entries`);
}

/** This YAML reads `yes` as text. */
const flag = z.preprocess(
  (typed) => {
    if (typeof typed !== 'string') return typed;
    return YES.test(typed.trim()) || (NO.test(typed.trim()) ? false : typed);
  },
  z.boolean({ error: 'must be true or false' }),
);

const approver = z
  .string({ error: APPROVER_FORMS })
  .trim()
  .toLowerCase()
  .superRefine(toZodCheck(findApproverFault));

const toolPattern = text(200)
  .regex(
    /^[^\s,?[\]{}|\p{Cc}]+$/u,
    'must be one name, in which only "*" stands for other characters. Write several as [a, b]',
  )
  .regex(
    // A letter of another script can look the same, and an organization's rule has no tools to check it against.
    /^[ -~\p{Cc}]*$/u,
    'has a character that is not ASCII. If the tool\'s name has it too, write "*" for it',
  );

const ruleKeys = {
  name: prose('name', MOST.name)
    .regex(/^\P{Cc}*$/u, 'must be one line of text')
    .optional(),
  when: storable
    .superRefine(toZodCheck((when) => findConditionFault(when) ?? findComparisonFault(when)))
    .optional(),
  action: word(['ask', 'deny']).default('ask'),
  reason: prose('reason', MOST.reason).superRefine(toZodCheck(findReasonFault)).optional(),
  by: list(approver, 'For the usual approvers, leave the key out').optional(),
  quorum: wholeNumber(1, MOST.quorum).optional(),
  not_requester: flag.optional(),
  expires: durationUpTo(MOST.days).optional(),
  on_expiry: word(['deny', 'fail']).optional(),
};

const toolRule = mapping({
  ...ruleKeys,
  on: word(['tool_call']).optional(),
  tools: z.never({ error: 'belongs in "rules". An "approval" is for its own tool' }).optional(),
}).superRefine(checkCombination);

const listedRule = mapping({
  ...ruleKeys,
  on: word(['tool_call', 'input']).optional(),
  tools: list(toolPattern, 'For every tool, leave the key out').optional(),
}).superRefine(checkCombination);

export type RuleKeys = z.infer<typeof listedRule>;

export const rulesSchema = z.preprocess((typed, context) => {
  // Checked first, since compiling the conditions is the costly part.
  if (Array.isArray(typed) && typed.length > MOST.rules) {
    context.addIssue({ code: 'custom', message: `can have at most ${MOST.rules} rules` });
  }
  return typed;
}, z.array(listedRule));

/** Every spelling of "yes" guards the tool. No other word is accepted, so none reads as "no". */
export const approvalSchema = z.union(
  [
    toolRule,
    z
      .preprocess(
        (typed) =>
          typed === true || (typeof typed === 'string' && YES.test(typed.trim()))
            ? 'required'
            : normalizeCase(['required'], typed),
        z.literal('required', { error: APPROVAL_FORMS }),
      )
      .transform((): RuleKeys => ({ action: 'ask' })),
  ],
  { error: APPROVAL_FORMS },
);

function findApproverFault(entry: string): string | undefined {
  const [, kind, name = ''] =
    /^(role|group|user):([^\s,\p{C}][^,\p{C}]{0,253})$/u.exec(entry) ?? [];
  if (kind === undefined) return APPROVER_FORMS;
  if (/\*|\{\{|\$\{/.test(name))
    return 'is taken as it is written, so it cannot use *, {{…}} or ${…}';
  if (kind === 'role' && !APPROVING_ROLES.includes(name)) {
    return `the roles that can approve are ${APPROVING_ROLES.join(', ')}`;
  }
  if (kind === 'user' && !/^[^\s@]+@[^\s@]+$/.test(name))
    return 'needs an email address after "user:"';
  return undefined;
}

function checkCombination(
  rule: z.infer<z.ZodObject<typeof ruleKeys>> & { on?: string; tools?: string[] },
  context: z.RefinementCtx,
): void {
  const refuse = (key: string, message: string) => {
    context.addIssue({ code: 'custom', path: [key], message });
  };
  if (rule.on === 'input' && rule.tools !== undefined) {
    refuse('tools', 'does not go with "on: input", which guards the message');
  }
  if (rule.on === 'input' && rule.when !== undefined) {
    const { variables } = listConditionReads(rule.when);
    if (variables.includes('args') || variables.includes('tool')) {
      refuse('when', 'cannot read args or tool with "on: input". The message is "input"');
    }
  }
  if (rule.action === 'deny') {
    for (const key of ASKING_KEYS.filter((key) => rule[key] !== undefined)) {
      refuse(key, 'does not go with "action: deny", which asks nobody');
    }
    return;
  }
  if (rule.on_expiry !== undefined && rule.expires === undefined)
    refuse('on_expiry', 'needs "expires"');
  const { by, quorum = 1 } = rule;
  if (by?.length && by.every((entry) => entry.startsWith('user:')) && quorum > new Set(by).size) {
    refuse('quorum', 'could never be met: "by" names fewer users');
  }
}
