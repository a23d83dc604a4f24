import type { EntityManager } from 'typeorm';

/** A message that is being cancelled is waited for, and then passed over for the one behind it. */
const START_NEXT = `
  WITH ended AS (
    UPDATE runs SET is_followed = false WHERE id = $1 AND finished_at IS NOT NULL
    RETURNING conversation_id
  ),
  next AS MATERIALIZED (
    SELECT id FROM runs
    WHERE conversation_id = (SELECT conversation_id FROM ended) AND is_waiting AND finished_at IS NULL
    ORDER BY turn LIMIT 1 FOR NO KEY UPDATE
  ),
  started AS (
    UPDATE runs r SET
      is_waiting = false, due_at = now(), updated_at = now(),
      is_followed = EXISTS (
        SELECT FROM runs later WHERE later.conversation_id = r.conversation_id AND later.turn > r.turn
      )
    FROM next WHERE r.id = next.id
    RETURNING r.id
  )
  SELECT * FROM started`;

/** If this locked run has just finished, makes the first message that waits behind it due, and says so. */
export async function startNextWaiting(manager: EntityManager, runId: string): Promise<boolean> {
  return (await manager.query<unknown[]>(START_NEXT, [runId])).length > 0;
}
