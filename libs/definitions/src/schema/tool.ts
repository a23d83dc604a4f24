import { isJsonObject, type ToolDefinition } from '@holdpoint/core';
import { z } from 'zod';
import { duration } from './duration';
import { parametersSchema } from './parameters';
import { faultInTemplate, faultInUrl } from './references';
import {
  explainWord,
  faultless,
  filledText,
  mapping,
  NOT_YET,
  spelledAsIn,
  word,
} from './vocabulary';

const DEFAULT_TIMEOUT_MS = 5 * 60_000;
const OWN_HEADER = /^(idempotency-key|holdpoint-(run|user|organization)-id)$/i;
const TYPES = ['http', 'function'];
const LATER_TYPES = ['mcp', 'agent', 'human'];

/** Every spelling of "yes" guards the tool. Nothing else is accepted, so none reads as "no". */
const approval = z.preprocess(
  (typed) =>
    typed === true || (typeof typed === 'string' && /^(required|true|yes|on)$/i.test(typed.trim()))
      ? 'required'
      : typed,
  z.literal('required', {
    error: ({ input }) =>
      isJsonObject(input)
        ? `a rule with conditions ${NOT_YET}. "approval: required" holds every call`
        : 'must be "required". For a tool that needs no approval, leave the key out',
  }),
);

const basics = {
  description: z.string().trim().default(''),
  parameters: parametersSchema.optional(),
  effect: word(['read', 'idempotent', 'write']).optional(),
  on_doubt: word(['ask', 'report']).default('ask'),
  timeout: duration.optional(),
  approval: approval.optional(),
};

const headers = z.record(
  z
    .string()
    .regex(/^[\w!#$%&'*+.^`|~-]+$/, 'not a header name. Is a space missing after ":"?')
    .refine((name) => !OWN_HEADER.test(name), 'Holdpoint sends this header itself'),
  z
    .string()
    .trim()
    .regex(/^\P{Cc}*$/u, 'must be one line of text')
    .superRefine(faultless(faultInTemplate)),
);

const httpTool = mapping({
  type: z.literal('http'),
  url: filledText.superRefine(faultless((url) => faultInTemplate(url) ?? faultInUrl(url))),
  method: word(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).default('POST'),
  headers: headers.default({}),
  ...basics,
});

const functionTool = mapping(
  {
    type: z.literal('function'),
    module: filledText.transform((path) => path.replaceAll('\\', '/')),
    export: filledText.optional(),
    ...basics,
  },
  ['callable', 'runtime'],
);

export const toolSchema = z.preprocess(
  (tool) =>
    isJsonObject(tool)
      ? { ...tool, type: spelledAsIn([...TYPES, ...LATER_TYPES], tool.type) }
      : tool,
  z.discriminatedUnion('type', [httpTool, functionTool], {
    error: ({ input }) =>
      isJsonObject(input)
        ? explainWord(input.type, TYPES, LATER_TYPES)
        : 'must be a tool: a mapping with a "type". Check the indentation',
  }),
);

export function toToolDefinition(name: string, tool: z.infer<typeof toolSchema>): ToolDefinition {
  const isGet = tool.type === 'http' && tool.method === 'GET';
  const shared = {
    name,
    description: tool.description,
    parameters: { type: 'object', ...(tool.parameters ?? { properties: {} }) },
    effect: tool.effect ?? (isGet ? 'read' : 'write'),
    onDoubt: tool.on_doubt,
    timeoutMs: tool.timeout ?? DEFAULT_TIMEOUT_MS,
  } as const;
  return tool.type === 'http'
    ? { ...shared, type: 'http', method: tool.method, url: tool.url, headers: tool.headers }
    : { ...shared, type: 'function', module: tool.module, export: tool.export ?? name };
}
