import type { CallableTool } from '@holdpoint/core';

/** Whose call this is. They go after a file's own headers, which cannot replace them. */
export function identityHeaders({
  run,
  idempotencyKey,
  traceparent,
}: Parameters<CallableTool['call']>[1]) {
  return {
    'idempotency-key': idempotencyKey,
    'holdpoint-run-id': run.id,
    'holdpoint-user-id': run.user.id,
    'holdpoint-organization-id': run.organizationId,
    ...(traceparent && { traceparent }),
  };
}
