import { LIMITS } from '@holdpoint/core';
import { z } from 'zod';
import { executorSchema } from './executor';
import { faultInPrompt } from './references';
import { toolSchema } from './tool';
import { faultless, mapping, NOT_YET, wholeNumber } from './vocabulary';

const LATER_KEYS = ['rules', 'output', 'hooks', 'budget', 'access', 'history', 'max_tools'];
const OMNIGENT_KEYS = [
  'spec_version',
  'interaction',
  'os_env',
  'terminals',
  'timers',
  'async',
  'cancellable',
  'spawn',
  'skills',
  'labels',
  'label_schema',
  'ask_timeout',
  'policy_transparency',
  'policies',
  'guardrails',
];

export function isAgentName(name: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. -]{0,63}$/u.test(name);
}

const prompt = z
  .string()
  .trim()
  .refine(
    (text) => !/^\S+\.(md|txt)$/i.test(text),
    'names a file. Write the prompt here, or leave the key out and use AGENTS.md in a folder',
  )
  .superRefine(faultless(faultInPrompt));

/** The names that every model provider accepts. */
const toolName = z
  .string()
  .regex(
    /^[A-Za-z_][\w-]{0,63}$/,
    'a tool\'s name starts with a letter and has up to 64 letters, digits, "_" or "-"',
  )
  .refine((name) => name !== 'builtins', `"builtins" ${NOT_YET}`);

export const agentSchema = mapping(
  {
    name: z
      .string()
      .trim()
      .normalize()
      .refine(
        isAgentName,
        'must be up to 64 letters, digits, spaces, "_", "." or "-", and start with a letter or digit',
      ),
    description: z.string().trim().nullish(),
    prompt: prompt.optional(),
    instructions: prompt.optional(),
    executor: executorSchema.optional(),
    tools: z.record(toolName, toolSchema).nullish(),
    max_steps: wholeNumber(1, LIMITS.steps).default(LIMITS.defaultSteps),
  },
  [...LATER_KEYS, ...OMNIGENT_KEYS],
).refine((agent) => agent.prompt === undefined || agent.instructions === undefined, {
  path: ['instructions'],
  error: 'is another name for "prompt". Keep one of them',
});

export type AgentFile = z.infer<typeof agentSchema>;
