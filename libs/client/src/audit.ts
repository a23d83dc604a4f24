export interface AuditKey {
  id: string;
  /** One line, as `holdpoint audit verify --key` takes it. */
  key: string;
  /** False for a key that was rotated out. */
  current: boolean;
}

/** A time is a day in UTC, or an ISO 8601 time with its zone. `until` is now by default. */
export type AuditScope = { runId: string } | { since: string; until?: string };

export function exportPath(scope: AuditScope): string {
  if ('runId' in scope) return `audit/runs/${encodeURIComponent(scope.runId)}`;
  const query = new URLSearchParams({ since: scope.since });
  if (scope.until !== undefined) query.set('until', scope.until);
  return `audit/period?${query.toString()}`;
}
