import { sql } from '../../test/support/database';
import { waitFor } from '../../test/support/wait-for';
import type { Api } from '../system';
import { onApi, type Trial } from '../trial';
import { queueRuns } from './queue-runs';

const RUNS = 2000;
/** At each end of the timed stretch: the worker warms up, and later reaches the padding. */
const UNTIMED = 400;

/** Due rows behind the real runs. They have no record, so a worker that claims one fails it. */
const PAD = `
  WITH sample AS (SELECT * FROM runs WHERE due_at IS NOT NULL LIMIT 1),
  padding AS (
    INSERT INTO conversations (id, organization_id, user_id, agent_name)
    SELECT gen_random_uuid(), organization_id, user_id, 'padding' FROM sample, generate_series(1, $1)
    RETURNING id
  )
  INSERT INTO runs (
    id, conversation_id, organization_id, user_id, status, due_at, turn,
    agent_name, agent_version, model, head_number, head_hash, head_tag
  )
  SELECT padding.id, padding.id, organization_id, user_id, 'PENDING', clock_timestamp(), 1,
    'padding', agent_version, model, head_number, head_hash, head_tag
  FROM padding, sample`;

const CANCEL_PADDING = `
  UPDATE runs SET status = 'CANCELLED', due_at = NULL, worker_id = NULL, finished_at = now()
  WHERE agent_name = 'padding' AND finished_at IS NULL`;

/** Runs a second at the head of a backlog. To drain 100,000 to the end would take minutes. */
async function drainRate({ world, deployment, databaseUrl }: Trial, api: Api, size: number) {
  await api.stopWorkers();
  await sql(databaseUrl, CANCEL_PADDING);
  const { ends, ended } = await queueRuns(world, deployment.start, RUNS);
  await sql(databaseUrl, PAD, [size - RUNS]);
  await Promise.all([deployment.addWorker(), ended]);
  await waitFor(async () => (await deployment.countCompleted()) === world.taskCount);
  const timed = ends.slice(UNTIMED, -UNTIMED);
  return (1000 * timed.length) / (Math.max(...timed) - Math.min(...timed));
}

export const backlog = onApi(async (trial, api) => ({
  drainOf2k: await drainRate(trial, api, RUNS),
  drainOf10k: await drainRate(trial, api, 10_000),
  drainOf100k: await drainRate(trial, api, 100_000),
}));
