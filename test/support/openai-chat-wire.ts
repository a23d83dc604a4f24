import type { ScriptedAnswer, Wire } from './model-server';

interface ChatMessage {
  role: string;
  content?: string | null;
  tool_calls?: { id: string }[];
  tool_call_id?: string;
}

const messagesOf = (body: { messages: ChatMessage[] }) => body.messages;

function event(fields: object): string {
  const chunk = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 0, model: 'test' };
  return `data: ${JSON.stringify({ ...chunk, ...fields })}\n\n`;
}

function delta(fields: object, finishReason: string | null = null): string {
  return event({ choices: [{ index: 0, delta: fields, finish_reason: finishReason }] });
}

function callEvents(calls: NonNullable<ScriptedAnswer['calls']>, newId: () => string): string[] {
  return calls.flatMap(({ id = newId(), name, arguments: args = {} }, index) => {
    const text = typeof args === 'string' ? args : JSON.stringify(args);
    return [
      delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
      delta({ tool_calls: [{ index, function: { arguments: text } }] }),
    ];
  });
}

export const openAiChatWire: Wire = {
  path: '/v1/chat/completions',

  read(body) {
    const messages = messagesOf(body);
    const start = messages.findLastIndex(({ role }) => role === 'user');
    const turn = messages.slice(start + 1);
    return {
      instructions: messages.find(({ role }) => role === 'system')?.content ?? '',
      userMessage: messages[start]?.content ?? '',
      step: turn.filter(({ role }) => role === 'assistant').length,
      results: turn.filter(({ role }) => role === 'tool').map(({ content }) => content ?? ''),
    };
  },

  objection(body) {
    const unanswered = new Set<string | undefined>();
    for (const { role, tool_calls: calls = [], tool_call_id: id } of messagesOf(body)) {
      if (role === 'tool') {
        if (!unanswered.delete(id)) return `The result for ${id} follows no such tool call.`;
        continue;
      }
      if (unanswered.size > 0) break;
      for (const call of calls) unanswered.add(call.id);
      if (unanswered.size < calls.length) return 'Two tool calls have the same id.';
    }
    return unanswered.size > 0 ? `No result follows ${[...unanswered].join(', ')}.` : undefined;
  },

  refusal: (message) => ({ error: { message, type: 'invalid_request_error', code: null } }),

  content: ({ reasoning = [], text = [], calls = [] }, newId) => [
    delta({ role: 'assistant', content: '' }),
    ...[reasoning].flat().map((piece) => delta({ reasoning_content: piece })),
    ...[text].flat().map((piece) => delta({ content: piece })),
    ...callEvents(calls, newId),
  ],

  ending: ({ calls = [], finishReason, usage = { inputTokens: 10, outputTokens: 5 } }) => [
    delta({}, finishReason ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
    event({
      choices: [],
      usage: {
        prompt_tokens: usage.inputTokens,
        completion_tokens: usage.outputTokens,
        total_tokens: usage.inputTokens + usage.outputTokens,
      },
    }),
    'data: [DONE]\n\n',
  ],
};
