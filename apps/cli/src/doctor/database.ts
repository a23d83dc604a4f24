import { ForeignDatabase, listPendingMigrations, refuseForeignDatabase } from '@holdpoint/database';
import { type Keyring } from '@holdpoint/keys';
import { findDoubtedRestore, isWrongKey, WRONG_KEY } from '@holdpoint/run-store';
import { countActiveWorkers } from '@holdpoint/runs';
import type { DataSource } from 'typeorm';
import { withDatabase } from '../local/with-database';
import { count } from '../output/quantities';
import { explainFault } from './connection-fault';
import { type Finding, collectFindings } from './finding';

const OLDEST_VERSION = 15;
const VERSION = `SELECT current_setting('server_version_num')::integer / 10000 AS version`;

const database = collectFindings('database');
const workers = collectFindings('workers');
const WORKERS_UNKNOWN = workers.skipped('They are listed in the database.');

export async function checkDatabaseAndWorkers(
  url: string | undefined,
  settings: { mayShareDatabase: boolean },
  keyring?: Keyring,
): Promise<Finding[]> {
  if (!url) {
    const message = 'DATABASE_URL is not set, and no `holdpoint up` is running.';
    return [database.warning(message, 'Run `holdpoint up`, or set DATABASE_URL.'), WORKERS_UNKNOWN];
  }
  try {
    return await withDatabase(url, async (source) => {
      await refuseForeignDatabase(source, settings);
      return inspect(source, keyring);
    });
  } catch (error) {
    if (error instanceof ForeignDatabase) {
      return [database.failed(error.problem, error.fix), WORKERS_UNKNOWN];
    }
    return [database.failed(...explainFault(error, 'DATABASE_URL')), WORKERS_UNKNOWN];
  }
}

async function inspect(source: DataSource, keyring?: Keyring): Promise<Finding[]> {
  const [{ version }] = await source.query<[{ version: number }]>(VERSION);
  if (version < OLDEST_VERSION) {
    const fix = `Upgrade to ${OLDEST_VERSION} or later.`;
    return [database.failed(`PostgreSQL ${version} is too old.`, fix), WORKERS_UNKNOWN];
  }
  const pending = await listPendingMigrations(source);
  if (pending.length > 0) {
    const message = `PostgreSQL ${version} lacks ${count(pending.length, 'migration')}.`;
    return [database.failed(message, 'Run `holdpoint migrate`.'), WORKERS_UNKNOWN];
  }
  const living = await countActiveWorkers(source);
  const restoredAt = await findDoubtedRestore(source);
  return [
    keyring && (await isWrongKey(source, keyring))
      ? database.failed(WRONG_KEY.cause, WRONG_KEY.fix)
      : database.ok(`PostgreSQL ${version}, up to date.`),
    ...(restoredAt ? [warnOfRestore(restoredAt)] : []),
    living > 0
      ? workers.ok(`${count(living, 'worker')} alive.`)
      : workers.failed('No worker is alive, so runs wait.', 'Start one with `holdpoint worker`.'),
  ];
}

function warnOfRestore(noticedAt: Date): Finding {
  return database.warning(
    `It was restored or failed over before ${noticedAt.toISOString()}. Runs that began earlier ask a person before they write.`,
    "Have approvers check those calls against your tools' records. Only if no commit was lost, `holdpoint admin confirm-nothing-lost` sends them all.",
  );
}
