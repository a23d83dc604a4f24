const SERVER_CODES = [
  'UNAUTHENTICATED',
  'FORBIDDEN',
  'NOT_FOUND',
  'CONFLICT',
  'INVALID',
  'RATE_LIMITED',
  'UNAVAILABLE',
] as const;

/**
 * The server's codes, and two of the client's own. After `UNREACHABLE` (no answer came) or
 * `UNEXPECTED` (the answer had no known code), a mutation may or may not have happened.
 */
export type ErrorCode = (typeof SERVER_CODES)[number] | 'UNREACHABLE' | 'UNEXPECTED';

export class HoldpointError extends Error {
  override readonly name = 'HoldpointError';
  /** How long the server asked to be left alone, in its `Retry-After` header. */
  readonly retryAfterMs: number | undefined;
  /** A GraphQL error's other extensions, such as a conflict's `currentVersion` and `differences`. */
  readonly details: Record<string, unknown>;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions & { retryAfterMs?: number; details?: Record<string, unknown> },
  ) {
    super(message, options);
    this.retryAfterMs = options?.retryAfterMs;
    this.details = options?.details ?? {};
  }
}

export function toErrorCode(sent: unknown): ErrorCode {
  return SERVER_CODES.find((code) => code === sent) ?? 'UNEXPECTED';
}
