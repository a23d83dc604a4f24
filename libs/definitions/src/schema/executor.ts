import type { ProviderBackend } from '@holdpoint/core';
import { z } from 'zod';
import { faultInLiteral, faultInSetting, faultInUrl } from './references';
import { faultless, filledText, mapping, NOT_YET, wholeNumber, word } from './vocabulary';

const DEFAULT_RETRIES = 4;
const OPENROUTER_URL = 'https://openrouter.ai/api/v1';

const setting = filledText.superRefine(faultless(faultInSetting));

const settingName = z
  .string()
  .refine(
    (name) => !['model', 'messages', 'tools', 'stream'].includes(name),
    'model, messages, tools and stream are set by Holdpoint',
  );

const keys = mapping(
  {
    model: filledText.superRefine(faultless(faultInLiteral)).optional(),
    api: word(['openai-chat'], ['openai-responses', 'anthropic', 'google']).optional(),
    auth: mapping(
      {
        type: word(['api_key']).optional(),
        api_key: setting.optional(),
        base_url: setting.superRefine(faultless(faultInUrl)).optional(),
      },
      ['key_name'],
    ).optional(),
    label: filledText.optional(),
    retries: wholeNumber(0, 100).optional(),
    settings: z.record(settingName, z.json().superRefine(faultless(faultInLiteral))).optional(),
    backend: filledText.optional(),
  },
  ['context_window', 'price', 'key_name', 'harness', 'type', 'config', 'profile'],
);

type Keys = z.infer<typeof keys>;

export const executorSchema = keys.transform((executor, context): ProviderBackend | 'demo' => {
  const refuse = (key: keyof Keys, message: string) => {
    context.addIssue({ code: 'custom', path: [key], message });
    return z.NEVER;
  };
  const { backend, model } = executor;
  if (backend !== undefined) {
    if (backend.toLowerCase() !== 'demo') {
      return refuse('backend', `a backend other than "demo" ${NOT_YET}`);
    }
    const isAlone = Object.keys(executor).length === 1;
    return isAlone ? 'demo' : refuse('backend', 'takes no other key beside it');
  }
  if (model === undefined) return refuse('model', 'is required, unless "backend" is given');
  const fault = executor.api ? undefined : faultInInferredApi(model, executor.auth?.base_url);
  return fault ? refuse('model', fault) : toBackend(model, executor);
});

function faultInInferredApi(model: string, baseUrl: string | undefined): string | undefined {
  const api = inferApi(model, baseUrl);
  if (api === 'openai-chat') return undefined;
  return api
    ? `needs the "${api}" API, which ${NOT_YET}. For an OpenAI-compatible server, set "api: openai-chat" and "auth.base_url"`
    : 'does not tell which API to use. Set "api: openai-chat", or start it with "openai/" or "openrouter/"';
}

function inferApi(model: string, baseUrl: string | undefined): string | undefined {
  if (/^(openai|openrouter)\/./i.test(model)) return 'openai-chat';
  if (/^anthropic\//i.test(model)) return 'anthropic';
  if (/^google\//i.test(model)) return 'google';
  if (baseUrl !== undefined || /^(ft:)?(gpt-|chatgpt-|o\d)/i.test(model)) return 'openai-chat';
  if (/^claude/i.test(model)) return 'anthropic';
  return /^gemini/i.test(model) ? 'google' : undefined;
}

function toBackend(model: string, { api, auth = {}, ...rest }: Keys): ProviderBackend {
  // A gateway has model names of its own, such as "openai/gpt-5". Naming both keeps them whole.
  const isVerbatim = api !== undefined && auth.base_url !== undefined;
  const isOpenRouter = /^openrouter\/./i.test(model) && auth.base_url === undefined;
  const apiKey = auth.api_key ?? (isOpenRouter ? '${OPENROUTER_API_KEY}' : undefined);
  const baseUrl = isOpenRouter ? OPENROUTER_URL : auth.base_url;
  return {
    api: 'openai-chat',
    model: isVerbatim ? model : model.replace(/^(openai|openrouter)\/(?=.)/i, ''),
    ...(rest.label !== undefined && { label: rest.label }),
    ...(apiKey !== undefined && { apiKey }),
    ...(baseUrl !== undefined && { baseUrl }),
    retries: rest.retries ?? DEFAULT_RETRIES,
    settings: rest.settings ?? {},
  };
}
