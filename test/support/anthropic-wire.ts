import { argumentsText, DEFAULT_USAGE, namedEvent, signatureOf } from './any-wire';
import type { Wire } from './model-server';

interface Block {
  type: string;
  text?: string;
  id?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: Block[];
  thinking?: string;
  signature?: string;
}

const messagesOf = (body: { messages: { role: string; content: Block[] }[] }) => body.messages;
const ofType = (type: string, blocks: Block[] = []) => blocks.filter((each) => each.type === type);
const textOf = (blocks?: Block[]) => ofType('text', blocks).at(-1)?.text ?? '';

function blockObjection({ type, text, id = '', input, thinking = '', signature }: Block) {
  if (type === 'text' && !text?.trim()) return 'Text blocks must contain non-whitespace text.';
  if (type === 'thinking' && signature !== signatureOf(thinking)) return 'Invalid signature.';
  if (type !== 'tool_use') return undefined;
  if (!/^[\w-]+$/.test(id)) return `The tool_use id "${id}" does not match the pattern.`;
  return input?.constructor.name === 'Object' ? undefined : 'The input must be a dictionary.';
}

export const anthropicWire: Wire = {
  path: /^\/v1\/messages$/,

  read(body) {
    const messages = messagesOf(body);
    const start = messages.findLastIndex(({ role, content }) => role === 'user' && textOf(content));
    const turn = messages.slice(start + 1);
    return {
      instructions: textOf(body.system),
      userMessage: textOf(messages[start]?.content),
      step: turn.filter(({ role }) => role === 'assistant').length,
      results: turn
        .flatMap(({ content }) => ofType('tool_result', content))
        .map(({ content }) => textOf(content)),
    };
  },

  objection(body) {
    const messages = messagesOf(body);
    const blocks = messages.flatMap(({ content }) => content);
    const ids = ofType('tool_use', blocks).map(({ id }) => id);
    if (!body.max_tokens) return 'max_tokens is required.';
    if (new Set(ids).size < ids.length) return 'tool_use ids must be unique.';
    if (JSON.stringify(body).split('"cache_control":').length > 5) return 'Too many cache_control.';
    let open: unknown[] = [];
    for (const { content } of messages) {
      if (content.length === 0) return 'Messages must have non-empty content.';
      const leading = content.slice(0, open.length).map((block) => block.tool_use_id);
      const isAnswered = open.every((id) => leading.includes(id as string));
      if (!isAnswered || ofType('tool_result', content).length !== open.length) {
        return 'Each tool_use needs its tool_result at the start of the next message.';
      }
      open = ofType('tool_use', content).map(({ id }) => id);
    }
    if (messages.at(-1)?.role !== 'user') return 'The conversation must end with a user message.';
    return [...blocks, ...blocks.flatMap(({ content = [] }) => content)]
      .map(blockObjection)
      .find(Boolean);
  },

  refusal: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),

  content({ reasoning = [], text = [], calls = [], usage = DEFAULT_USAGE }) {
    const [thoughts, words] = [[reasoning].flat(), [text].flat()];
    const blocks: [object, ...object[]][] = [];
    if (thoughts.length > 0) {
      blocks.push([
        { type: 'thinking', thinking: '', signature: '' },
        ...thoughts.map((thinking) => ({ type: 'thinking_delta', thinking })),
        { type: 'signature_delta', signature: signatureOf(thoughts.join('')) },
      ]);
    }
    if (words.length > 0) {
      const deltas = words.map((piece) => ({ type: 'text_delta', text: piece }));
      blocks.push([{ type: 'text', text: '' }, ...deltas]);
    }
    for (const { id, name, arguments: args } of calls) {
      blocks.push([
        { type: 'tool_use', id, name, input: {} },
        { type: 'input_json_delta', partial_json: argumentsText(args) },
      ]);
    }
    const counts = { input_tokens: usage.inputTokens, output_tokens: 1 };
    return [
      namedEvent('message_start', { message: { role: 'assistant', content: [], usage: counts } }),
      namedEvent('ping'),
      ...blocks.flatMap(([block, ...deltas], index) => [
        namedEvent('content_block_start', { index, content_block: block }),
        ...deltas.map((delta) => namedEvent('content_block_delta', { index, delta })),
        namedEvent('content_block_stop', { index }),
      ]),
    ];
  },

  ending: ({ calls = [], finishReason, usage = DEFAULT_USAGE }) => [
    namedEvent('message_delta', {
      delta: { stop_reason: finishReason ?? (calls.length > 0 ? 'tool_use' : 'end_turn') },
      usage: { output_tokens: usage.outputTokens },
    }),
    namedEvent('message_stop'),
  ],
};
