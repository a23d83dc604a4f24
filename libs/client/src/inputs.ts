import { HoldpointError } from './error';
import type { AuditScope } from './organization';
import type { RunFilter } from './run';

type FilterInput = {
  [Key in keyof RunFilter]: RunFilter[Key] extends Date | undefined ? string : RunFilter[Key];
};

/** JSON writes a `Date` as the ISO 8601 text that the API expects, so only the type changes. */
export function toFilterInput(filter: RunFilter): FilterInput {
  return filter as FilterInput;
}

export function ensureIdempotencyKey<Request extends { idempotencyKey?: string }>(
  request: Request,
): Request {
  return { ...request, idempotencyKey: request.idempotencyKey ?? generateKey() };
}

/** Browsers offer `crypto.randomUUID` only on https pages. */
function generateKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** JSON leaves these values out, so the server would never learn that a restriction was meant. */
export function refuseDroppedValues(value: unknown, path: string): void {
  if (['undefined', 'function', 'symbol'].includes(typeof value)) {
    throw new HoldpointError(
      'INVALID',
      `${path} is ${typeof value}. Give a value, or leave it out.`,
    );
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) refuseDroppedValues(inner, `${path}.${key}`);
}

export function toExportPath(scope: AuditScope): string {
  if ('runId' in scope) return `audit/runs/${encodeURIComponent(scope.runId)}`;
  const query = new URLSearchParams({ since: scope.since });
  if (scope.until !== undefined) query.set('until', scope.until);
  return `audit/period?${query.toString()}`;
}
