import type {
  Base64ImageSource,
  ContentBlockParam,
  Tool,
} from '@anthropic-ai/sdk/resources/messages';
import {
  type AssistantMessage,
  isJsonObject,
  type JsonObject,
  type Message,
  type ModelRequest,
  type ProviderBackend,
  type ToolMessage,
} from '@holdpoint/core';
import { type UserPart, userParts } from '../attachments';
import {
  argumentsObject,
  NO_TEXT,
  ownOutput,
  saysNothing,
  withCallIds,
  withImagesOf,
} from '../history';
import { settingsOf } from '../protocol';

type Block = ContentBlockParam | JsonObject;

const CALL_ID = /^[\w-]{1,64}$/;
const IMAGES = /^image\/(png|jpeg|gif|webp)$/;
/** The API has no default. A budget for thinking comes on top. */
const ANSWER_TOKENS = 16_000;

export function messagesRequest(
  backend: ProviderBackend,
  { instructions, messages, tools }: ModelRequest,
): object {
  const { thinking } = backend.settings;
  const budget = isJsonObject(thinking) ? Number(thinking.budget_tokens ?? 0) : 0;
  const settings = {
    max_tokens: ANSWER_TOKENS + budget,
    // At the top, it marks the history's end without changing the history from step to step.
    cache_control: { type: 'ephemeral' },
    ...settingsOf(backend),
  };
  // A second mark lets other conversations share the tools and the prompt.
  const system = { type: 'text', text: instructions, cache_control: settings.cache_control };
  const offers = tools.map(({ name, description, parameters }): Tool => ({
    name,
    description,
    input_schema: { ...parameters, type: 'object' },
  }));
  return {
    ...settings,
    model: backend.model,
    stream: true,
    tools: offers.length > 0 ? offers : undefined,
    system: instructions.trim() ? [system] : undefined,
    messages: turnsOf(withCallIds(CALL_ID, messages)),
  };
}

/** The results of one step must share a message. */
function turnsOf(messages: Message[]) {
  const turns: { role: 'user' | 'assistant'; content: Block[] }[] = [];
  for (const message of messages.filter((each) => !saysNothing(each))) {
    const role = message.role === 'assistant' ? 'assistant' : 'user';
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...blocksOf(message));
    else turns.push({ role, content: blocksOf(message) });
  }
  return turns;
}

function blocksOf(message: Message): Block[] {
  switch (message.role) {
    case 'user':
      return userParts(IMAGES, message).map(userBlock);
    case 'assistant':
      return ownBlocks(message) ?? portableBlocks(message);
    case 'tool':
      return [resultBlock(message)];
  }
}

function userBlock(part: UserPart): ContentBlockParam {
  if (part.kind === 'text') return textBlock(part.text);
  const source = { type: 'base64', data: part.base64 } as const;
  if (part.kind === 'pdf') {
    return { type: 'document', source: { ...source, media_type: 'application/pdf' } };
  }
  const type = part.mediaType as Base64ImageSource['media_type'];
  return { type: 'image', source: { ...source, media_type: type } };
}

/** The API writes blank text blocks, and refuses to read them. */
function ownBlocks(message: AssistantMessage): Block[] | undefined {
  const ids = message.calls.map(({ id }) => id);
  return ownOutput(message, 'anthropic')
    ?.filter(({ type, text }) => type !== 'text' || (typeof text === 'string' && text.trim()))
    .map((block) => (block.type === 'tool_use' ? { ...block, id: ids.shift() ?? '' } : block));
}

function portableBlocks({ text, calls }: AssistantMessage): ContentBlockParam[] {
  return [
    ...(text.trim() ? [textBlock(text)] : []),
    ...calls.map(({ id, name, arguments: args }) => ({
      type: 'tool_use' as const,
      id,
      name,
      input: argumentsObject(args) ?? {},
    })),
  ];
}

function resultBlock(message: ToolMessage): Block {
  const { content, images } = withImagesOf(IMAGES, message);
  const shown = images.map(({ mediaType, base64 }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mediaType, data: base64 },
  }));
  return {
    type: 'tool_result',
    tool_use_id: message.callId,
    content: [textBlock(content), ...shown],
    ...(message.isError && { is_error: true }),
  };
}

function textBlock(text: string) {
  return { type: 'text' as const, text: text.trim() ? text : NO_TEXT };
}
