import { DEFAULT_USAGE, event, signatureOf } from './any-wire';
import type { Wire } from './model-server';

interface Part {
  text?: string;
  thoughtSignature?: string;
  functionCall?: { name: string };
  functionResponse?: { name: string; response: { output?: string; error?: string } };
}

interface Content {
  role: string;
  parts: Part[];
}

const contentsOf = (body: { contents: Content[] }) => body.contents;
const textOf = (content?: Content) => content?.parts.findLast(({ text }) => text)?.text ?? '';
const callsOf = (content?: Content) => content?.parts.filter((part) => part.functionCall) ?? [];
const resultsOf = ({ parts }: Content) => parts.flatMap((part) => part.functionResponse ?? []);
const turnStart = (contents: Content[]) =>
  contents.findLastIndex((content) => content.role === 'user' && textOf(content));

const chunk = (part: object, finishReason?: string) => ({
  candidates: [{ content: { parts: [part], role: 'model' }, finishReason, index: 0 }],
});

export const googleWire: Wire = {
  path: /^\/v1(beta)?\/models\/[^/]+:streamGenerateContent\?alt=sse$/,

  read(body) {
    const contents = contentsOf(body);
    const start = turnStart(contents);
    const turn = contents.slice(start + 1);
    return {
      instructions: textOf(body.systemInstruction),
      userMessage: textOf(contents[start]),
      step: turn.filter(({ role }) => role === 'model').length,
      results: turn
        .flatMap(resultsOf)
        .map(({ response }) => response.output ?? response.error ?? ''),
    };
  },

  objection(body) {
    const contents = contentsOf(body);
    for (const [at, content] of contents.entries()) {
      if (content.parts.length === 0) return 'contents.parts must not be empty.';
      const asked = callsOf(contents[at - 1]).map((part) => part.functionCall?.name);
      if (String(asked) !== String(resultsOf(content).map(({ name }) => name))) {
        return 'A function call turn needs as many function response parts in the next turn.';
      }
      const [first] = callsOf(content);
      if (!first || at < turnStart(contents)) continue;
      const valid = [
        signatureOf(first.functionCall?.name ?? ''),
        'skip_thought_signature_validator',
      ];
      if (!valid.includes(first.thoughtSignature ?? '')) return 'A thought_signature is missing.';
    }
    return contents.at(-1)?.role === 'user' ? undefined : 'The last turn must be a user turn.';
  },

  refusal: (message) => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),

  content: ({ reasoning = [], text = [], calls = [] }) =>
    [
      ...[reasoning].flat().map((piece) => ({ text: piece, thought: true })),
      ...[text].flat().map((piece) => ({ text: piece })),
      ...calls.map(({ id, name, arguments: args = {} }, position) => ({
        functionCall: { id, name, args: typeof args === 'string' ? JSON.parse(args) : args },
        thoughtSignature: position === 0 ? signatureOf(name) : undefined,
      })),
    ].map((part) => event(chunk(part))),

  ending({ reasoning, calls = [], finishReason = 'STOP', usage = DEFAULT_USAGE }) {
    // With no call to carry it, the signature comes last, on an empty part.
    const thoughtSignature =
      reasoning && calls.length === 0 ? signatureOf([reasoning].flat().join('')) : undefined;
    const usageMetadata = {
      promptTokenCount: usage.inputTokens,
      candidatesTokenCount: usage.outputTokens,
    };
    return [event({ ...chunk({ text: '', thoughtSignature }, finishReason), usageMetadata })];
  },
};
