import { LIMITS } from './limits';

const RETRYABLE_CODES = [
  'rate_limited',
  'service_unavailable',
  'stream_interrupted',
  'invalid_response',
  'provider_unavailable',
  'server_error',
] as const;

export type FailureCode =
  | (typeof RETRYABLE_CODES)[number]
  | 'provider_not_configured'
  | 'missing_api_key'
  | 'missing_price'
  | 'invalid_api_key'
  | 'quota_exceeded'
  | 'invalid_request'
  | 'context_too_long'
  | 'content_filtered'
  | 'invalid_output'
  | 'max_steps'
  | 'hook_failed'
  | 'approval_expired'
  | 'input_denied'
  | 'member_removed'
  | 'crash_loop'
  | 'file_altered'
  | 'record_altered';

/** Why a run failed. A tool's error is not one: that is a result for the model to read. */
export interface Failure {
  code: FailureCode;
  message: string;
}

export function isRetryable(code: string): boolean {
  return RETRYABLE_CODES.some((retryable) => retryable === code);
}

/** The message within its limit, and as text that any column and terminal can hold. */
export function sanitizeFailure({ code, message }: Failure): Failure {
  const limit = LIMITS.errorMessageCharacters;
  const cut = message.length > limit ? `${message.slice(0, limit - 1)}…` : message;
  return { code, message: cut.toWellFormed().replace(/\p{Cc}/gu, ' ') };
}
