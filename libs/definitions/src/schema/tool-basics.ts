import { z } from 'zod';
import { duration } from './duration';
import { parametersSchema } from './json-schema';
import { approvalSchema } from './rule';
import { EFFECTS, toZodCheck, OWN_TOOLS, word } from './primitives';

const OWN_HEADER = /^(idempotency-key|holdpoint-(run|user|organization)-id)$/i;

/** The names that every model provider accepts. */
export const toolName = z
  .string()
  .regex(
    /^[A-Za-z_][\w-]{0,63}$/,
    'a tool\'s name starts with a letter and has up to 64 letters, digits, "_" or "-"',
  )
  .refine((name) => !OWN_TOOLS.includes(name), {
    error: `${OWN_TOOLS.join(' and ')} are the names of Holdpoint's own tools. Choose another`,
  });

/** The keys that every type of tool takes. */
export const toolBasics = {
  description: z.string().trim().default(''),
  parameters: parametersSchema.optional(),
  effect: word(EFFECTS).optional(),
  on_doubt: word(['ask', 'report']).optional(),
  repeat: word(['allow']).optional(),
  timeout: duration.optional(),
  approval: approvalSchema.optional(),
};

export function headers(faultInValue: (template: string) => string | undefined) {
  return z.record(
    z
      .string()
      .regex(/^[\w!#$%&'*+.^`|~-]+$/, 'not a header name. Is a space missing after ":"?')
      .refine((name) => !OWN_HEADER.test(name), 'Holdpoint sends this header itself'),
    z
      .string()
      .trim()
      .regex(/^\P{Cc}*$/u, 'must be one line of text')
      .superRefine(toZodCheck(faultInValue)),
  );
}
