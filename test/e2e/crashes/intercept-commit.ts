import { Client } from 'pg';
import { waitFor } from '../../support/wait-for';
import type { Scene, SceneRun } from './scene';

const WAITING = `SELECT FROM pg_locks WHERE relation = 'checkpoints'::regclass AND NOT granted
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

/**
 * Lets the model answer a run that waits for it, and strikes after PostgreSQL has received the
 * commit of that step and its attempts, but before it answers. Resolves once the commit has landed.
 */
export async function interceptCommit({ stack }: Scene, run: SceneRun, strike: () => void) {
  const client = new Client(stack.databaseUrl);
  await client.connect();
  try {
    await client.query('BEGIN; LOCK TABLE checkpoints IN SHARE MODE');
    run.gate('model').open();
    await waitFor(async () => (await stack.sql(WAITING)).length > 0);
    strike();
  } finally {
    await client.end();
  }
  await waitFor(async () => (await run.row()).step_count === 1);
}
