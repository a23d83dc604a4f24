import {
  type FailureCode,
  LIMITS,
  type ModelOutcome,
  sanitizeFailure,
  type ProviderBackend,
  isJsonObject,
  type Json,
  type JsonObject,
} from '@holdpoint/core';
import type { IncomingHttpHeaders } from 'node:http';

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

const QUOTA =
  /insufficient_quota|billing_(hard_limit|not_active)|billing_error|credit balance|insufficient (balance|credits)|API usage limits|spend_limit|PerDay/i;
const CONTEXT =
  /context[ _](length|window|size|limit)|prompt is too long|input token count.*exceeds/i;
const FILTER = /content[ _](filter|policy|management policy)|was flagged/i;
const BAD_KEY = /invalid_api_key|api key (not valid|expired)|incorrect api key/i;
const DESCRIPTION_CHARACTERS = 4096;

/** What an error inside a stream is called, where it has no status. */
const STATUS_OF_KIND: [RegExp, number][] = [
  [/rate_limit/, 429],
  [/overloaded|unavailable/, 503],
  [/authentication|permission/, 401],
  [/invalid_(request|prompt|image)|billing|insufficient_quota|context_length|content_filter/, 400],
];

/** An answer with an error status. */
export function toRefusalFault(
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
  path: string,
): ModelFault {
  const source = status === 404 ? ` from ${path}` : '';
  const { message, kind, waitMs } = describe(extractError(body));
  const summary = `HTTP ${status}${source}${message && `: ${message}`}`;
  return new ModelFault(toFailureCode(status, kind, message), summary, {
    retryAfterMs: retryAfterMs(headers) ?? waitMs,
  });
}

/** An error that came after a 200, in place of the answer or in the middle of it. */
export function toEmbeddedFault(error: Json): ModelFault {
  const { message, kind, waitMs } = describe(error);
  const stated = Number(/\b[45]\d\d\b/.exec(kind)?.[0]);
  const status = stated || (STATUS_OF_KIND.find(([pattern]) => pattern.test(kind))?.[1] ?? 500);
  return new ModelFault(toFailureCode(status, kind, message), message || 'It reported an error', {
    retryAfterMs: waitMs,
  });
}

function toFailureCode(status: number, kind: string, message: string): FailureCode {
  const description = `${kind} ${message.slice(0, DESCRIPTION_CHARACTERS)}`;
  if (status === 503 || status === 529) return 'service_unavailable';
  if (status === 502 || status === 504 || status === 408) return 'provider_unavailable';
  if (status === 402 || QUOTA.test(description)) return 'quota_exceeded';
  if (status === 429) return 'rate_limited';
  if (status === 413 || CONTEXT.test(description)) return 'context_too_long';
  if (status >= 500 || status === 409) return 'server_error';
  if (FILTER.test(description)) return 'content_filtered';
  if (status === 401 || status === 403 || BAD_KEY.test(description)) return 'invalid_api_key';
  return 'invalid_request';
}

function extractError(body: string): Json {
  try {
    const parsed = JSON.parse(body) as Json;
    // Google's compatible endpoint wraps its error in a list.
    const first = Array.isArray(parsed) ? (parsed[0] ?? null) : parsed;
    return isJsonObject(first) ? (first.error ?? first) : first;
  } catch {
    // A proxy's error page says no more than its status does.
    return body.trimStart().startsWith('<') ? '' : body;
  }
}

function describe(error: Json): { message: string; kind: string; waitMs?: number } {
  const fields: JsonObject = isJsonObject(error) ? error : { message: error };
  const own = [fields.message, fields.detail].find((text) => typeof text === 'string');
  // OpenRouter's own message only says that the provider behind it failed.
  const upstream = isJsonObject(fields.metadata) ? fields.metadata.raw : undefined;
  const message = [own, upstream].filter((text) => typeof text === 'string').join(': ');
  // Google's details name the quota that ran out, and hold the wait in place of a header.
  const details = JSON.stringify(fields.details ?? '');
  const quotas = details.match(/(?<="(quotaId|error_code)":")\w+/g) ?? [];
  const seconds = /"retryDelay":"(\d+(\.\d+)?)s"/.exec(details)?.[1];
  const names = [fields.code, fields.type, ...quotas].filter((name) => typeof name !== 'object');
  const waitMs = seconds === undefined ? undefined : Math.ceil(Number(seconds) * 1000);
  return { message, kind: names.join(' '), waitMs };
}

function retryAfterMs(headers: IncomingHttpHeaders): number | undefined {
  const after = String(headers['retry-after']);
  const wait = [
    Number(headers['retry-after-ms']),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
