import { sql } from '../../test/support/database';
import { waitFor } from '../../test/support/wait-for';
import { peakMegabytes } from '../meters/memory';
import { onApi, type Trial } from '../trial';
import { newestWorker } from './workers';

const STARTING_AT_ONCE = 50;
const PATIENCE_MS = 300_000;
const WORKER_ROLE = 'crowd_worker';

const SAMPLE = `SELECT
  EXISTS (SELECT FROM runs WHERE finished_at IS NULL) AS "isBusy",
  (SELECT count(*)::integer FROM runs WHERE worker_id IS NOT NULL) AS running,
  (SELECT count(*)::integer FROM pg_stat_activity WHERE usename = '${WORKER_ROLE}') AS connections`;

/** A role of its own tells the worker's connections from the API's. */
async function urlForWorker(databaseUrl: string): Promise<string> {
  const url = new URL(databaseUrl);
  await sql(databaseUrl, `CREATE ROLE ${WORKER_ROLE} SUPERUSER LOGIN PASSWORD '${url.password}'`);
  url.username = WORKER_ROLE;
  return url.href;
}

/** Each answer streams a piece a second, for long enough that all the runs overlap. */
async function startAll({ world, deployment }: Trial, count: number, seconds: number) {
  const pace = { pieces: seconds, pieceBytes: 80, pauseMs: 1000 };
  let left = count;
  const oneAfterAnother = async () => {
    while (left-- > 0) {
      await deployment.start(world.newTask({ steps: 1, tool: 'lookup', resultBytes: 0, pace }));
    }
  };
  await Promise.all(Array.from({ length: STARTING_AT_ONCE }, oneAfterAnother));
}

async function carry(trial: Trial, count: number, seconds: number) {
  await startAll(trial, count, seconds);
  const peak = { running: 0, connections: 0 };
  const haveAllEnded = async () => {
    const [{ isBusy, running, connections }] = await sql(trial.databaseUrl, SAMPLE);
    peak.running = Math.max(peak.running, running);
    peak.connections = Math.max(peak.connections, connections);
    return !isBusy;
  };
  await waitFor(haveAllEnded, { timeoutMs: PATIENCE_MS, intervalMs: 250 });
  await trial.allCompleted();
  return { ...peak, megabytes: peakMegabytes(newestWorker(trial)) };
}

/** Many runs at once on one worker, against a slow streaming model. */
export const crowd = onApi(async (trial, api) => {
  await api.stopWorkers();
  await api.addWorker({
    DATABASE_URL: await urlForWorker(trial.databaseUrl),
    HOLDPOINT_CONCURRENCY: '2000',
  });
  const small = await carry(trial, 200, 8);
  const large = await carry(trial, 2000, 40);
  return {
    crowdRunningSmall: small.running,
    crowdRunningLarge: large.running,
    crowdMegabytesSmall: small.megabytes,
    crowdMegabytesLarge: large.megabytes,
    crowdConnectionsSmall: small.connections,
    crowdConnectionsLarge: large.connections,
  };
});
