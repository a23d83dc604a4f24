import { isStorable, LIMITS } from '@holdpoint/core';
import { z } from 'zod';

const NAME_CHARACTERS = 255;

const name = z.string().max(NAME_CHARACTERS).refine(isStorable, 'holds a NUL or a lone surrogate');

export const ListQuery = z.object({
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(LIMITS.pageSize),
  after: z.string().optional().describe('The `last_id` of the page before.'),
});
export type ListQuery = z.infer<typeof ListQuery>;

const order = z.enum(['asc', 'desc']);

export const SessionsQuery = ListQuery.extend({
  order: order.default('desc'),
  agent_name: z.string().optional(),
});
export type SessionsQuery = z.infer<typeof SessionsQuery>;

export const ItemsQuery = ListQuery.extend({ order: order.default('asc') });
export type ItemsQuery = z.infer<typeof ItemsQuery>;

export const StreamQuery = z.object({
  after: z.string().optional().describe("An event's id, or the `item_id` of a posted message."),
});

export const NewSession = z.object({
  agent_id: z.string().describe("An agent's id or name."),
  title: name.nullish(),
});
export type NewSession = z.infer<typeof NewSession>;

export const SessionChange = z.object({ title: name.nullish(), runner_id: name.nullish() });
export type SessionChange = z.infer<typeof SessionChange>;

export const SessionInput = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('message'),
    data: z.object({
      role: z.literal('user').optional(),
      content: z.array(z.object({ type: z.literal('input_text'), text: z.string() })).min(1),
    }),
  }),
  z.object({ type: z.literal('interrupt') }),
]);
export type SessionInput = z.infer<typeof SessionInput>;

export const Resolution = z.object({
  action: z.enum(['accept', 'decline', 'cancel']),
  content: z.record(z.string(), z.unknown()).nullish(),
});
export type Resolution = z.infer<typeof Resolution>;
