import { toOpaqueArraySql, prepareStatement } from '@holdpoint/database';
import type { DataSource, EntityManager } from 'typeorm';
import { buildRequeueSql } from './status';

const FIND_RESTORED = prepareStatement<{ id: string; restoredAt: Date | null }>(`
  SELECT r.id, restored_at(r.id) AS "restoredAt" FROM runs r
  WHERE r.id = ANY(${toOpaqueArraySql('$1', 'uuid')})`);

const FIND_DOUBTED = `
  SELECT noticed_at AS "noticedAt" FROM database_identities
  WHERE may_have_forgotten AND number = (SELECT max(number) FROM database_identities)
    AND EXISTS (SELECT FROM runs WHERE finished_at IS NULL AND created_at <= noticed_at)`;

const LIFT = `
  WITH lifted AS (
    UPDATE database_identities SET may_have_forgotten = false
    WHERE may_have_forgotten AND number = (SELECT max(number) FROM database_identities)
    RETURNING noticed_at
  )
  SELECT noticed_at AS "noticedAt" FROM lifted`;

/** A worker withdraws the holds that asked about the restore alone, and leaves any others open. */
const REQUEUE_DOUBTS = buildRequeueSql({
  from: ['AWAITING_APPROVAL'],
  where: `status = 'AWAITING_APPROVAL' AND calls_in_doubt > 0`,
});

/** By run, in milliseconds since 1970. Only the runs that a restore affects are listed. */
export async function findRestoreTimes(manager: EntityManager, runIds: string[]) {
  const rows = runIds.length > 0 ? await FIND_RESTORED(manager, [runIds]) : [];
  return new Map(
    rows.flatMap(({ id, restoredAt }) => (restoredAt ? [[id, restoredAt.getTime()]] : [])),
  );
}

/** When the latest restore was noticed, for as long as a run from before it is unfinished. */
export async function findDoubtedRestore(database: DataSource): Promise<Date | undefined> {
  await database.query('SELECT notice_restore()');
  return (await database.query<{ noticedAt: Date }[]>(FIND_DOUBTED))[0]?.noticedAt;
}

/** For a restore that leaves no trace in the database, such as a copy of its files. */
export async function recordRestore(database: DataSource): Promise<void> {
  await database.query('SELECT record_restore()');
}

/** Declares that the latest restore lost nothing. Returns when it was noticed, if there was one. */
export async function clearRestore(database: DataSource): Promise<Date | undefined> {
  await database.query('SELECT notice_restore()');
  const [lifted] = await database.query<{ noticedAt: Date }[]>(LIFT);
  // In a transaction of its own, so that it sees every hold that was made before the lift.
  await database.query(REQUEUE_DOUBTS);
  return lifted?.noticedAt;
}
