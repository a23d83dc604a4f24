/** Part of the write statement: a delivery for each announcement and webhook that wants it. */
export const ANNOUNCE_WRITES = `
  INSERT INTO webhook_deliveries (webhook_id, run_id, checkpoint, entry, event)
  SELECT h.id, w.run_id, w.number, a.entry, a.event
  FROM moved
  JOIN w ON w.hash = moved."headHash"
  JOIN webhooks h ON h.organization_id = moved."organizationId"
  JOIN jsonb_to_recordset(w.announcements) AS a (entry integer, event text) ON a.event = ANY(h.events)
  RETURNING run_id, webhook_id`;

/** An altered record takes no checkpoint, so these deliveries refer to none. */
export const ANNOUNCE_ALTERED = `
  INSERT INTO webhook_deliveries (webhook_id, run_id, event)
  SELECT h.id, r.id, 'RUN_FAILED'
  FROM runs r JOIN webhooks h USING (organization_id)
  WHERE r.id = $1 AND r.parent_id IS NULL AND 'RUN_FAILED' = ANY(h.events)
  RETURNING webhook_id AS id`;
