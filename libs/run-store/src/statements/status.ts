import { canTransition, type RunStatus } from '@holdpoint/core';

/** What a statement returns of the row `r`, to make a `RunNotice` of it. */
export const NOTICE_COLUMNS =
  'r.id, r.organization_id AS "organizationId", r.conversation_id AS "conversationId"';

interface StatusChange {
  from: RunStatus[];
  to: RunStatus;
  /** The other assignments to the row `r`. */
  set: string;
  using?: string;
  where: string;
  returning?: string;
}

export function checkTransition(from: RunStatus, to: RunStatus): void {
  if (!canTransition(from, to)) throw new Error(`A run cannot go from ${from} to ${to}`);
}

/**
 * Builds the `UPDATE` for a change of status that adds no checkpoint. A change that the transition
 * table forbids throws when its module loads, and a row in any other status than `from` is left alone.
 */
export function changeStatus(change: StatusChange): string {
  const { from, to, set, using, where, returning = NOTICE_COLUMNS } = change;
  for (const status of from) checkTransition(status, to);
  // Unlike IN, array_position can use no index, so only `where` decides the statement's plan.
  return `
    UPDATE runs r SET status = '${to}', ${set}, updated_at = now() ${using ? `FROM ${using}` : ''}
    WHERE ${where} AND array_position('{${from.join()}}'::text[], r.status) IS NOT NULL
    RETURNING ${returning}`;
}

/** Makes runs pending again. The worker that claims one records in its checkpoints why it goes on. */
export function buildRequeueSql({
  set = 'due_at = now()',
  ...change
}: Pick<StatusChange, 'from' | 'using' | 'where'> & { set?: string }): string {
  return changeStatus({
    ...change,
    to: 'PENDING',
    set: `${set}, worker_id = NULL, suspension = NULL,
      awaiting = NULL, expires_at = NULL, open_holds = NULL, calls_in_doubt = NULL`,
  });
}

/**
 * Nobody can ever decide, cancel or resume an altered run, so it goes to a worker, which fails it.
 * The id must come from a lock that was scoped to the organization.
 */
export const REQUEUE_ALTERED = buildRequeueSql({
  from: ['AWAITING_APPROVAL', 'SUSPENDED'],
  where: 'id = $1',
});

export const FAIL_ALTERED = changeStatus({
  from: ['RUNNING'],
  to: 'FAILED',
  set: 'worker_id = NULL, finished_at = now(), error_code = $2, error_message = $3',
  where: 'id = $1',
});

/** An altered record takes no checkpoint, so these deliveries refer to none. */
export const ANNOUNCE_ALTERED = `
  INSERT INTO webhook_deliveries (webhook_id, run_id, event)
  SELECT h.id, r.id, 'RUN_FAILED'
  FROM runs r JOIN webhooks h USING (organization_id)
  WHERE r.id = $1 AND r.parent_id IS NULL AND 'RUN_FAILED' = ANY(h.events)
  RETURNING webhook_id AS id`;
