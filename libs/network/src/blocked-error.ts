/** Nothing was sent. `fetch` reports it as the `cause` of its own error. */
export class BlockedError extends Error {
  override readonly name = 'BlockedError';
  readonly code = 'EBLOCKED';
}
