import {
  type FailureCode,
  LIMITS,
  type ModelOutcome,
  sanitizeFailure,
  type ProviderBackend,
} from '@holdpoint/core';

const RETRY = 'Retry the run later.';
const LABEL_CHARACTERS = 100;

const ADVICE: Partial<Record<FailureCode, string>> = {
  provider_not_configured: "Check the executor's auth.base_url and the worker's environment.",
  provider_unavailable:
    'Check that the base URL is right and its server is up, then retry the run.',
  missing_api_key:
    "Set the key in the worker's environment or as a secret and retry the run, or in auth.api_key and start a new one.",
  invalid_api_key: 'Check the key and what it may access, then retry the run.',
  quota_exceeded: "Check the provider account's credit and limits, then retry the run.",
  rate_limited: 'Retry the run later, or ask the provider for a higher limit.',
  invalid_request: "Check the executor's model, base URL and settings, and the tools' schemas.",
  invalid_response: 'Retry the run. If it fails again, check the base URL and the model.',
  context_too_long: 'Start a new conversation, or use a model with a larger context window.',
  content_filtered: 'Reword the request.',
};

/** Ends a request from anywhere inside an adapter. Outside this lib it is a failed outcome. */
export class ModelFault extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly details: { advice?: string; retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}

/** Only the provider's words are shortened, so the backend's name and the advice always fit. */
export function toFailedOutcome(
  { code, message, details }: ModelFault,
  { label, model }: ProviderBackend,
  secrets: string[],
): ModelOutcome {
  const name = (label ?? model).slice(0, LABEL_CHARACTERS);
  const advice = details.advice ?? ADVICE[code] ?? RETRY;
  const room = LIMITS.errorMessageCharacters - `${name}: . ${advice}`.length;
  // Redact before truncating, which could leave half a key that redaction would not match.
  const words = secrets
    .reduce((text, secret) => text.replaceAll(secret, '[redacted]'), message)
    .replace(/\s+/g, ' ')
    .trim();
  const cause = words.length > room ? `${words.slice(0, room)}…` : words.replace(/[.!?]?$/, '.');
  const failure = sanitizeFailure({ code, message: `${name}: ${cause} ${advice}` });
  return { kind: 'failed', failure, retryAfterMs: details.retryAfterMs };
}
