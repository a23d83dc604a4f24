import type { CodeMessage, Message } from '@holdpoint/core';
import { parseResult } from '../result';

export function toCodeMessage(message: Message): CodeMessage {
  switch (message.role) {
    case 'user':
      return { role: 'user', content: message.text };
    case 'assistant': {
      const text = message.text ? [{ type: 'text', text: message.text } as const] : [];
      const calls = message.calls.map(({ id, name, arguments: args }) => ({
        type: 'tool-call' as const,
        toolCallId: id,
        toolName: name,
        input: parseResult(args),
      }));
      return { role: 'assistant', content: [...text, ...calls] };
    }
    case 'tool': {
      const { callId: toolCallId, name: toolName, content: value, isError } = message;
      const output = { type: isError ? 'error-text' : 'text', value } as const;
      return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
    }
  }
}
