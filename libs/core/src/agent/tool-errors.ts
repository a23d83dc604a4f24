/** The call failed and took no effect. The model is told the code and the message. */
export class ToolError extends Error {
  override readonly name = 'ToolError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** The call may or may not have taken effect. */
export class OutcomeUnknownError extends Error {
  override readonly name = 'OutcomeUnknownError';
}
