import { basename } from 'node:path';
import type { JsonObject } from '@holdpoint/core';
import { explainStrayKey } from '../schema/primitives';
import { readInputSchema, type Validator } from './input-schema';

type Keys = Record<string, unknown>;

export interface ProblemReporter {
  refuse: (key: string, message: string) => void;
  warn: (key: string, message: string) => void;
}

const FUNCTIONS = ['execute', 'needsApproval', 'toModelOutput'] as const;
const SETTINGS = ['description', 'effect', 'on_doubt', 'repeat', 'timeout', 'approval'];
const CALLBACKS = ['onInputStart', 'onInputDelta', 'onInputAvailable'];
const HINTS = ['title', 'metadata', '_meta', 'providerOptions', 'strict', 'inputExamples'];
const SCHEMAS = ['inputSchema', 'parameters', 'outputSchema'];
const KNOWN = ['type', ...FUNCTIONS, ...SETTINGS, ...CALLBACKS, ...HINTS, ...SCHEMAS];

type Callback = (...given: unknown[]) => unknown;

/** The functions of an AI SDK tool, and its schema. */
export interface ToolCode {
  parameters: JsonObject;
  /** Absent where `parameters` say all that there is to check. */
  validate?: Validator;
  execute?: Callback;
  needsApproval?: boolean | Callback;
  toModelOutput?: Callback;
}

/** What one agent has that is not data. */
export interface AgentCode {
  tools: Map<string, ToolCode>;
  /** By position among the agent's hooks, of which the others are paths. */
  hooks: Map<number, object>;
}

export const TOOL_APPROVAL =
  '"toolApproval" is not supported, and ignoring it would be unsafe. Give each tool "needsApproval" or "approval", or write "rules"';

export function isCodeTool(tool: Keys): boolean {
  return 'inputSchema' in tool || 'execute' in tool || isProviders(tool);
}

/** Splits an AI SDK tool into the keys that YAML would give it, and its code. */
export function splitTool(
  tool: Keys,
  file: string,
  reporter: ProblemReporter,
): { keys: Keys; code: ToolCode } | undefined {
  if (isProviders(tool)) {
    reporter.refuse('type', "a provider's own tool is not supported: no rule could hold its calls");
    return undefined;
  }
  checkKeys(tool, reporter);
  const schema = getToolSchema(tool, file, reporter);
  if (!schema) return undefined;
  const [execute, needsApproval, toModelOutput] = FUNCTIONS.map((key) => bindMethod(tool, key));
  const keys = {
    ...(execute ? { type: 'function', module: basename(file) } : { type: 'human' }),
    ...Object.fromEntries(SETTINGS.map((key) => [key, tool[key]])),
    // A library's schema has formats and keywords of its own, and the library checks them.
    parameters: schema.validate ? { type: schema.parameters.type } : schema.parameters,
  };
  return { keys, code: { ...schema, execute, needsApproval, toModelOutput } as ToolCode };
}

function isProviders({ type }: Keys): boolean {
  return type === 'provider' || type === 'provider-defined';
}

function checkKeys(tool: Keys, { refuse, warn }: ProblemReporter): void {
  for (const key of Object.keys(tool)) {
    if (key === 'toolApproval') refuse(key, TOOL_APPROVAL);
    else if (!KNOWN.includes(key))
      refuse(
        key,
        explainStrayKey(key, /approv|confirm/i.test(key) ? ['needsApproval', 'approval'] : KNOWN),
      );
    else if (CALLBACKS.includes(key) && tool[key]) warn(key, `"${key}" is never called`);
  }
  const { type = 'function', execute, needsApproval, toModelOutput } = tool;
  if (type !== 'function' && type !== 'dynamic') refuse('type', '"type" does not go with code');
  for (const [key, value] of Object.entries({ execute, toModelOutput })) {
    if (value !== undefined && typeof value !== 'function')
      refuse(key, `"${key}" must be a function`);
  }
  if (!['undefined', 'boolean', 'function'].includes(typeof needsApproval)) {
    refuse('needsApproval', '"needsApproval" must be true, false or a function');
  }
  for (const [key, value] of Object.entries({ needsApproval, toModelOutput })) {
    if (execute !== undefined || typeof value !== 'function') continue;
    refuse(key, `a function as "${key}" needs "execute". Without it, a person answers every call`);
  }
}

function getToolSchema(
  { inputSchema, parameters }: Keys,
  file: string,
  { refuse }: ProblemReporter,
) {
  try {
    return readInputSchema(file, inputSchema, parameters);
  } catch (error) {
    refuse('inputSchema', `inputSchema: ${(error as Error).message}`);
    return undefined;
  }
}

function bindMethod(tool: Keys, key: string): unknown {
  const value = tool[key];
  return typeof value === 'function' ? value.bind(tool) : value;
}
