/** A refusal with the API's own code, or `UNREACHABLE` when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** Whatever else the API said, such as the lines of a file's problems. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, ...codes: string[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}
