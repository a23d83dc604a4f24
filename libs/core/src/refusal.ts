import type { JsonObject } from './json';

export type RefusalCode =
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'INVALID'
  | 'RATE_LIMITED'
  | 'UNAVAILABLE';

/** A request that was turned down and changed nothing. Its message is safe to show the caller. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    /** What the message says, in a form for programs. */
    readonly details?: JsonObject,
  ) {
    super(message);
  }
}
