import type { AssistantMessage, Message, ModelRequest, ProviderBackend } from '@holdpoint/core';
import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import { fromNative } from './native';

export function chatRequest(
  { model, settings }: ProviderBackend,
  { instructions, messages, tools }: ModelRequest,
): ChatCompletionCreateParamsStreaming {
  const system = instructions ? [{ role: 'system' as const, content: instructions }] : [];
  const offers = tools.map(({ name, description, parameters }) => ({
    type: 'function' as const,
    function: { name, description, parameters },
  }));
  return {
    stream_options: { include_usage: true },
    // A null setting takes the field out, for servers that refuse one they do not know.
    ...Object.fromEntries(
      Object.entries(settings).map(([key, value]) => [key, value ?? undefined]),
    ),
    model,
    stream: true,
    // An empty list is refused.
    tools: offers.length > 0 ? offers : undefined,
    messages: [...system, ...messages.map(chatMessage)],
  };
}

function chatMessage(message: Message): ChatCompletionMessageParam {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: message.text };
    case 'assistant':
      return assistantMessage(message);
    case 'tool':
      return { role: 'tool', tool_call_id: message.callId, content: message.content };
  }
}

function assistantMessage({ text, calls, native }: AssistantMessage): ChatCompletionMessageParam {
  const extras = fromNative(native);
  if (calls.length === 0) return { role: 'assistant', content: text, ...extras.message };
  return {
    role: 'assistant',
    content: text || null,
    ...extras.message,
    tool_calls: calls.map((call, position) => ({
      id: call.id,
      type: 'function',
      // Servers that parse the history refuse empty arguments, even their own.
      function: { name: call.name, arguments: call.arguments || '{}' },
      ...extras.calls?.[position],
    })),
  };
}
