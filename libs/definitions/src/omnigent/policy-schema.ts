import { z } from 'zod';
import { filledText, mapping, oneOrMore, word } from '../schema/primitives';

export const FIXED_ACTION = 'make_fixed_action_callable';
const UNSAFE = 'and it would be unsafe to ignore a guard';
const NOT_FIXED = `only a policy made with ${FIXED_ACTION} can be enforced, ${UNSAFE}`;

const action = word(['allow', 'ask', 'deny']);

const noLabels = z
  .union([z.looseObject({}), z.array(z.unknown())])
  .refine((labels) => Object.keys(labels).length === 0, `labels cannot be enforced, ${UNSAFE}`)
  .nullish();

const fixedAction = mapping({
  action: action.default('allow'),
  reason: z.string().trim().nullish(),
  on_phases: z.array(filledText).nullish(),
  on_tools: z.array(filledText.regex(/^[^*]+$/, 'takes whole names, with no "*"')).nullish(),
  set_labels: noLabels,
});

const path = z
  .string()
  .refine((path) => path === `omnigent.policies.function.${FIXED_ACTION}`, NOT_FIXED);
const factory = z.union([path, mapping({ path, arguments: fixedAction.optional() })], {
  error: NOT_FIXED,
});

const policy = mapping({
  type: z.literal('function', NOT_FIXED),
  function: factory.optional(),
  handler: factory.optional(),
  factory_params: fixedAction.optional(),
  on: z.array(filledText).optional(),
  action: oneOrMore(action).optional(),
  condition: noLabels,
  set_labels: noLabels,
  ask_timeout: z.unknown().optional(),
}).transform((keys, context) => {
  const [made, ...rivals] = [keys.function, keys.handler].filter((made) => made !== undefined);
  const given = [typeof made === 'object' ? made.arguments : undefined, keys.factory_params];
  const [fixed, ...more] = given.filter((fixed) => fixed !== undefined);
  if (made === undefined || fixed === undefined || rivals.length + more.length > 0) {
    context.addIssue({
      code: 'custom',
      message: `needs one "function" with one set of "arguments": ${NOT_FIXED}`,
    });
    return z.NEVER;
  }
  if (keys.action && !keys.action.includes(fixed.action)) {
    context.addIssue({
      code: 'custom',
      path: ['action'],
      message: 'lacks the action in "arguments"',
    });
  }
  return {
    action: fixed.action,
    reason: fixed.reason ?? '',
    phases: fixed.on_phases ?? [],
    tools: fixed.on_tools ?? [],
    on: keys.on ?? [],
  };
});

/** An empty list of phases or tools stands for all of them. */
export type Policy = z.infer<typeof policy>;

export const policiesSchema = z.record(z.string(), policy);

export const guardrailsSchema = mapping({
  policies: policiesSchema.nullish(),
  labels: z.unknown().optional(),
  ask_timeout: z.unknown().optional(),
});
