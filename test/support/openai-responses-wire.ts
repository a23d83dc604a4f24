import { argumentsText, DEFAULT_USAGE, namedEvent, signatureOf } from './any-wire';
import type { ScriptedAnswer, Wire } from './model-server';

interface Item {
  type?: string;
  id?: string;
  role?: string;
  content?: string;
  call_id?: string;
  output?: string | { text?: string }[];
  summary?: { text: string }[];
  encrypted_content?: string;
}

const itemsOf = (body: { input: Item[] }) => body.input;
const isResult = (item?: Item) => item?.type === 'function_call_output';
const isModels = (item?: Item) => item !== undefined && item.role !== 'user' && !isResult(item);

function outputOf({ reasoning, text = [], calls = [] }: ScriptedAnswer) {
  const thought = [reasoning].flat().join('');
  const said = [text].flat().join('');
  const thinking = {
    id: 'rs_1',
    type: 'reasoning',
    summary: [{ type: 'summary_text', text: thought }],
    encrypted_content: signatureOf(thought),
  };
  const message = {
    id: 'msg_1',
    type: 'message',
    status: 'completed',
    content: [{ type: 'output_text', annotations: [], text: said }],
    role: 'assistant',
  };
  return [
    ...(thought ? [thinking] : []),
    ...(said ? [message] : []),
    ...calls.map((call) => ({
      id: `fc_${call.id}`,
      type: 'function_call',
      status: 'completed',
      arguments: argumentsText(call.arguments),
      call_id: call.id,
      name: call.name,
    })),
  ];
}

export const openAiResponsesWire: Wire = {
  path: /^\/v1\/responses$/,

  read(body) {
    const items = itemsOf(body);
    const start = items.findLastIndex(({ role }) => role === 'user');
    const turn = items.slice(start + 1);
    return {
      instructions: body.instructions ?? '',
      userMessage: items[start]?.content ?? '',
      step: turn.filter((item, at) => isModels(item) && !isModels(turn[at - 1])).length,
      results: turn
        .filter(isResult)
        .map(({ output = '' }) => (typeof output === 'string' ? output : (output[0]?.text ?? ''))),
    };
  },

  objection(body) {
    const items = itemsOf(body);
    const unanswered = new Set<string>();
    for (const [at, item] of items.entries()) {
      const { type, call_id: id = '', summary = [] } = item;
      if (type === 'reasoning') {
        const signature = signatureOf(summary.map(({ text }) => text).join(''));
        if (item.encrypted_content !== signature) return `${item.id} could not be decrypted.`;
        if (!isModels(items[at + 1])) return `${item.id} lacks the item that follows it.`;
      }
      if (type === 'function_call') {
        if (id === '' || id.length > 64 || unanswered.has(id)) return `Bad call_id "${id}".`;
        unanswered.add(id);
      }
      if (isResult(item) && !unanswered.delete(id)) return `No tool call found for ${id}.`;
    }
    return unanswered.size > 0 ? `No output for ${[...unanswered].join(', ')}.` : undefined;
  },

  refusal: (message) => ({ error: { message, type: 'invalid_request_error', code: null } }),

  content: (answer) => [
    namedEvent('response.created', { response: { status: 'in_progress', output: [] } }),
    ...[answer.reasoning ?? []]
      .flat()
      .map((delta) => namedEvent('response.reasoning_summary_text.delta', { delta })),
    ...[answer.text ?? []]
      .flat()
      .map((delta) => namedEvent('response.output_text.delta', { delta })),
    ...outputOf(answer).map((item, index) =>
      namedEvent('response.output_item.done', { output_index: index, item }),
    ),
  ],

  ending(answer) {
    const { finishReason: reason, usage = DEFAULT_USAGE } = answer;
    const status = reason ? 'incomplete' : 'completed';
    const response = {
      status,
      incomplete_details: reason ? { reason } : null,
      output: outputOf(answer),
      usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
    };
    return [namedEvent(`response.${status}`, { response })];
  },
};
