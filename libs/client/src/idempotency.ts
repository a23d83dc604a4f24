export function keyed<Request extends { idempotencyKey?: string }>(request: Request): Request {
  return { ...request, idempotencyKey: request.idempotencyKey ?? randomKey() };
}

/** Browsers offer `crypto.randomUUID` only on https pages. */
function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
