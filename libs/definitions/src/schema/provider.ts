import type { ProviderBackend } from '@holdpoint/core';

type Api = ProviderBackend['api'];

export const KEY_NAMES: Record<Api, string> = {
  'openai-chat': 'OPENAI_API_KEY',
  'openai-responses': 'OPENAI_API_KEY',
  anthropic: 'ANTHROPIC_API_KEY',
  google: 'GEMINI_API_KEY',
};

export const OPENROUTER = { url: 'https://openrouter.ai/api/v1', keyName: 'OPENROUTER_API_KEY' };

/** Omnigent's harnesses that only talk to a model. The others drive a coding program. */
export const HARNESSES = new Map<string, Api>([
  ['openai-agents', 'openai-responses'],
  ['claude-sdk', 'anthropic'],
]);

/** The APIs that each prefix can stand for, the default first. */
const PREFIXES = new Map<string, Api[]>([
  ['openai', ['openai-chat', 'openai-responses']],
  ['openrouter', ['openai-chat', 'openai-responses']],
  ['anthropic', ['anthropic']],
  ['google', ['google']],
  ['gemini', ['google']],
]);

const FAMILIES: [RegExp, Api][] = [
  [/\bclaude/i, 'anthropic'],
  [/\bgemini/i, 'google'],
  [/\b(chat)?gpt-|^(ft:)?o\d/i, 'openai-chat'],
];

export function prefixOf(model: string): string {
  return /^(\w+)\/./.exec(model)?.[1]?.toLowerCase() ?? '';
}

export function inferApi(model: string, harness = '', baseUrl?: string): Api | undefined {
  return (
    PREFIXES.get(prefixOf(model))?.[0] ??
    HARNESSES.get(harness) ??
    (baseUrl === undefined ? FAMILIES.find(([family]) => family.test(model))?.[1] : 'openai-chat')
  );
}

/** Another provider's prefix is part of the name, as a gateway knows it. */
export function withoutPrefix(model: string, api: Api): string {
  const prefix = prefixOf(model);
  return PREFIXES.get(prefix)?.includes(api) ? model.slice(prefix.length + 1) : model;
}
