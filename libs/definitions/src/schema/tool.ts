import { isJsonObject, type ToolDefinition } from '@holdpoint/core';
import { z } from 'zod';
import { mcpTool } from './mcp-server';
import { findTemplateFault, findUrlFault } from './references';
import { headers, toolBasics } from './tool-basics';
import {
  explainWords,
  toZodCheck,
  filledText,
  mapping,
  relativePath,
  normalizeCase,
  word,
} from './primitives';

const httpTool = mapping({
  type: z.literal('http'),
  url: filledText.superRefine(toZodCheck((url) => findTemplateFault(url) ?? findUrlFault(url))),
  method: word(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).default('POST'),
  headers: headers(findTemplateFault).default({}),
  ...toolBasics,
});

const functionTool = mapping({
  type: z.literal('function'),
  module: relativePath.optional(),
  export: filledText.optional(),
  callable: filledText.optional(),
  runtime: word(['server', 'client']).optional(),
  ...toolBasics,
}).superRefine(({ module, callable, runtime }, context) => {
  const ways = [module, callable, runtime === 'client'].filter(Boolean).length;
  if (ways === 1) return;
  const message =
    ways === 0 ? 'is required' : 'give only one of "module", "callable" and "runtime: client"';
  context.addIssue({ code: 'custom', path: ['module'], message });
});

/** Its other keys are an inline agent's, which are checked when that agent is loaded. */
export const agentTool = z.looseObject({
  type: z.literal('agent'),
  agent: z
    .union([filledText.normalize(), z.looseObject({})], {
      error: "must be an agent's name, or its keys",
    })
    .optional(),
  ...toolBasics,
});

/** Beside `agent`, a tool takes no key of an agent's. */
export const agentReference = mapping(agentTool.shape).partial();

const humanTool = mapping({ type: z.literal('human'), ...toolBasics });

const SCHEMAS = {
  http: httpTool,
  function: functionTool,
  mcp: mcpTool,
  agent: agentTool,
  human: humanTool,
} satisfies Record<ToolDefinition['type'], z.ZodType>;
type Schema = (typeof SCHEMAS)[keyof typeof SCHEMAS];

export const TOOL_TYPES = Object.keys(SCHEMAS);

export const toolSchema = z.preprocess(
  (tool) => {
    if (!isJsonObject(tool)) return tool;
    // In Omnigent's files a Python tool needs no type.
    return {
      ...tool,
      type: normalizeCase(TOOL_TYPES, tool.type ?? ('callable' in tool && 'function')),
    };
  },
  z.discriminatedUnion('type', Object.values(SCHEMAS) as [Schema, ...Schema[]], {
    error: explainWords(TOOL_TYPES),
  }),
);

export type ToolKeys = z.infer<typeof toolSchema>;
