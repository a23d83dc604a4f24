/**
 * Each organization that has a due run, in the order of their ids, with its limit and the time of
 * its oldest. It steps through the index from one to the next, so a backlog's size costs nothing.
 */
export const WAITING_ORGANIZATIONS = `
  heads AS (
    (SELECT organization_id, due_at FROM runs WHERE due_at IS NOT NULL
      ORDER BY organization_id, due_at LIMIT 1)
    UNION ALL
    SELECT next.* FROM heads, LATERAL (
      SELECT organization_id, due_at FROM runs
      WHERE due_at IS NOT NULL AND organization_id > heads.organization_id
      ORDER BY organization_id, due_at LIMIT 1
    ) next
  ),
  waiting AS MATERIALIZED (
    SELECT organization_id AS id, due_at AS since,
      (SELECT max_concurrent_runs FROM organizations WHERE id = organization_id) AS max_runs
    FROM heads WHERE due_at <= now()
  )`;

/** The due runs of the row `o` of `waiting`, oldest first. */
export const dueRuns = (condition = 'true') => `
  SELECT id, due_at FROM runs
  WHERE organization_id = o.id AND due_at BETWEEN o.since AND now() AND ${condition}
  ORDER BY due_at`;

/**
 * Locks up to $1 runs, as `picked`. Each goes to the organization that would then have the fewest
 * runs on this worker, where the organizations $2 now have $3. Equals take turns, from after $4.
 * `spare` makes up for runs of `fair` that were locked, as by another worker's claim.
 */
export const PICK_RUNS = `
  ${WAITING_ORGANIZATIONS},
  admitted AS MATERIALIZED (
    SELECT *, coalesce(($3::integer[])[array_position($2::uuid[], id)], 0) AS held,
      CASE WHEN max_runs IS NULL THEN $1::integer ELSE lock_free_slots(id, max_runs) END AS room
    FROM waiting
  ),
  in_turn AS MATERIALIZED (SELECT * FROM admitted WHERE room > 0 ORDER BY held, id <= $4, id),
  fair AS MATERIALIZED (
    SELECT run.* FROM (
      SELECT due.id FROM (SELECT * FROM in_turn LIMIT $1) o, LATERAL (
        SELECT id, row_number() OVER (ORDER BY due_at) AS place FROM (${dueRuns()} LIMIT $1) oldest
      ) due
      WHERE place <= room ORDER BY held + place, o.id <= $4, o.id LIMIT $1
    ) chosen, LATERAL (
      SELECT id, organization_id FROM runs
      -- Written so that old statistics cannot make the planner search the index of due runs.
      WHERE id = chosen.id AND coalesce(due_at, 'infinity') <= now()
      FOR NO KEY UPDATE SKIP LOCKED
    ) run
  ),
  spare AS (
    SELECT run.id FROM in_turn o, LATERAL (
      SELECT id FROM (
        ${dueRuns('id NOT IN (SELECT id FROM fair)')} LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED
      ) unlocked
      LIMIT room - (SELECT count(*) FROM fair WHERE organization_id = o.id)
    ) run
  ),
  picked AS (SELECT id FROM fair UNION ALL SELECT id FROM spare LIMIT $1)`;
