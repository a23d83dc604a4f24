import type { ProviderBackend } from '@holdpoint/core';

const OPENAI = 'https://api.openai.com';

/** Where each API's requests go when nothing names another address. */
export const PROVIDER_ORIGINS: Record<ProviderBackend['api'], string> = {
  'openai-chat': OPENAI,
  'openai-responses': OPENAI,
  anthropic: 'https://api.anthropic.com',
  google: 'https://generativelanguage.googleapis.com',
};
