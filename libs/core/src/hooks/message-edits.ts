import { z } from 'zod';
import type { HookMessage } from '../agent/hook-module';
import type { Attachment, Message, ModelRequest } from '../agent/model';
import type { RequestEdit } from '../journal/entry';
import { toCanonicalJson } from '../json';

type Editable = Pick<ModelRequest, 'instructions' | 'messages'>;

const content = z.union([
  z.string(),
  z
    .array(z.object({ text: z.string() }))
    .transform((parts) => parts.map(({ text }) => text).join('')),
]);
const call = z.object({ id: z.string(), name: z.string(), arguments: z.string() });

const file = z.object({ id: z.string(), name: z.string(), mediaType: z.string() });

export const hookMessagesSchema = z.array(
  z.discriminatedUnion('role', [
    z.object({ role: z.enum(['system', 'user']), content, files: z.array(file).optional() }),
    z.object({ role: z.literal('assistant'), content, toolCalls: z.array(call).optional() }),
    z.object({ role: z.literal('tool'), content, toolCallId: z.string(), toolName: z.string() }),
  ]),
);

export function toHookMessage(message: Message): HookMessage {
  switch (message.role) {
    case 'user':
      return message.files
        ? { role: 'user', content: message.text, files: message.files.map(toHookFile) }
        : { role: 'user', content: message.text };
    case 'assistant':
      return message.calls.length > 0
        ? { role: 'assistant', content: message.text, toolCalls: message.calls }
        : { role: 'assistant', content: message.text };
    case 'tool':
      return {
        role: 'tool',
        content: message.content,
        toolCallId: message.callId,
        toolName: message.name,
      };
  }
}

function toHookFile({ id, name, mediaType }: Attachment) {
  return { id, name, mediaType };
}

/**
 * Records a message that a hook left alone by its place. The record then grows only by what
 * changed, and the provider's own output for that message still goes back as it came.
 */
export function editBetween(
  before: Editable,
  {
    instructions = before.instructions,
    messages,
  }: { instructions?: string; messages?: HookMessage[] },
): RequestEdit {
  const system = (messages ?? []).filter(({ role }) => role === 'system');
  const joined = [instructions, ...system.map((message) => message.content)].join('\n\n');
  const edit: RequestEdit = joined === before.instructions ? {} : { instructions: joined };
  if (!messages) return edit;

  const originals = before.messages.map((message) => toCanonicalJson(toHookMessage(message)));
  const pieces: NonNullable<RequestEdit['messages']> = [];
  let next = 0;
  for (const message of messages.filter(({ role }) => role !== 'system')) {
    const place = originals.indexOf(toCanonicalJson(message), next);
    const last = pieces.at(-1);
    if (place < 0) pieces.push(fromHookMessage(message, before));
    else if (Array.isArray(last) && last[1] === place) last[1] = next = place + 1;
    else pieces.push([place, (next = place + 1)]);
  }
  return { ...edit, messages: pieces };
}

export function applyEdit(before: Editable, edit: RequestEdit = {}): Editable {
  return {
    instructions: edit.instructions ?? before.instructions,
    messages:
      edit.messages?.flatMap((piece) =>
        Array.isArray(piece) ? before.messages.slice(...piece) : piece,
      ) ?? before.messages,
  };
}

/** A hook can keep or drop the files that it was shown, and name no other. */
function listKeptFiles(kept: { id: string }[], { messages }: Editable): Attachment[] {
  const shown = messages.flatMap((each) => (each.role === 'user' ? (each.files ?? []) : []));
  return kept.flatMap(({ id }) => shown.find((each) => each.id === id) ?? []);
}

function fromHookMessage(message: HookMessage, before: Editable): Message {
  switch (message.role) {
    case 'system':
    case 'user': {
      const files = listKeptFiles(message.files ?? [], before);
      return { role: 'user', text: message.content, ...(files.length > 0 && { files }) };
    }
    case 'assistant':
      return { role: 'assistant', text: message.content, calls: message.toolCalls ?? [] };
    case 'tool': {
      const { toolCallId: callId, toolName: name } = message;
      return { role: 'tool', callId, name, content: message.content, isError: false };
    }
  }
}
