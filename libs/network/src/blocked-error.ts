/** Nothing was sent. `fetch` reports it as the `cause` of its own error. */
export function blockedError(message: string): Error {
  return Object.assign(new Error(message), { code: 'EBLOCKED' });
}
