import { isStorable, RUN_STATUSES } from '@holdpoint/core';
import { z } from 'zod';

/** The router takes no longer part of a path. */
const ID_CHARACTERS = 100;
const USER_PARTS = 100;

const id = z
  .string()
  .min(1)
  .max(ID_CHARACTERS)
  .refine(isStorable, 'holds a NUL or a lone surrogate');

/** The agent's name, and the chat's id. */
export const ChatPath = z.object({ name: z.string(), id });
export type ChatName = z.infer<typeof ChatPath>;

const UserPart = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('file'), url: z.string(), filename: z.string().optional() }),
]);

export const UserMessage = z.object({ id, parts: z.array(UserPart).min(1).max(USER_PARTS) });
export type UserMessage = z.infer<typeof UserMessage>;

/** A page's copy of an answer. It says what the page shows, and how its member has decided. */
export const ShownAnswer = z.object({
  id,
  metadata: z.object({ sequence: z.int().min(0).optional() }).nullish(),
  parts: z.array(
    z.object({
      type: z.string(),
      toolCallId: z.string().optional(),
      state: z.string().optional(),
      output: z.json().optional(),
      errorText: z.string().optional(),
      approval: z
        .object({ id: z.string(), approved: z.boolean().optional(), reason: z.string().nullish() })
        .optional(),
    }),
  ),
});
export type ShownAnswer = z.infer<typeof ShownAnswer>;

const Message = z.looseObject({ id: z.string(), role: z.string() });

export const ChatRequest = z.object({
  id: id.describe('Made by the page. Each member has their own chats with each agent.'),
  messages: z.array(Message).min(1).describe('Only the last, or the one in `messageId`, is read.'),
  trigger: z.enum(['submit-message', 'regenerate-message']).optional(),
  messageId: z.string().nullish(),
});
export type ChatRequest = z.infer<typeof ChatRequest>;

const AnswerMetadata = z.object({
  runId: z.string(),
  sequence: z.int().describe("The last of the run's events that the message shows."),
  status: z.enum(RUN_STATUSES),
  suspension: z.string().nullable().describe('Why the run is SUSPENDED, such as PAUSED.'),
  holds: z.array(
    z.object({
      id: z.string(),
      kind: z.string(),
      toolCallId: z.string().optional(),
      reason: z.string().optional(),
      approvals: z.int(),
      approvalsNeeded: z.int(),
      isYours: z.boolean().describe('Whether the member can decide it in the chat.'),
    }),
  ),
  error: z.string().nullable(),
});
export type AnswerMetadata = z.infer<typeof AnswerMetadata>;

export const ChatHistory = z.object({
  id: z.string(),
  messages: z.array(
    z.object({
      id: z.string(),
      role: z.enum(['user', 'assistant']),
      parts: z.array(z.looseObject({ type: z.string() })),
      metadata: AnswerMetadata.optional(),
    }),
  ),
});
