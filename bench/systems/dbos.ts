import { Client } from 'pg';
import type { Deployment, Surroundings, System } from '../system';
import type { DbosHandlers, DbosInput } from './dbos-worker';
import { startPeer } from './peer';

const COMPLETED = `SELECT count(*)::int FROM dbos.workflow_status WHERE status = 'SUCCESS'`;

/** Runs go through a queue, so that any worker may take them, as Holdpoint's do. */
export const dbos: System = {
  name: 'DBOS',
  recoversAfter: 'its worker is restarted',
  deploy: (surroundings) => deploy(surroundings, true),
};

/** A run starts in the process that was asked for it, with no queue to poll. */
export const dbosDirect: System = {
  ...dbos,
  name: 'DBOS-direct',
  deploy: (surroundings) => deploy(surroundings, false),
};

async function deploy(surroundings: Surroundings, isQueued: boolean): Promise<Deployment> {
  const startWorker = (executorID: string) => {
    const input: DbosInput = { ...surroundings, executorID, isQueued };
    return startPeer<DbosHandlers>('dbos-worker.ts', input);
  };
  const first = await startWorker('first');
  const workers = [first];
  const database = new Client(surroundings.databaseUrl);
  await database.connect();

  return {
    start: (task) => first.call('start', JSON.stringify(task)),
    findApproval: async (run) =>
      (await first.call('isWaiting', run)) ? () => first.call('approve', run) : undefined,
    countCompleted: async () => (await database.query(COMPLETED)).rows[0].count,
    addWorker: async () => void workers.push(await startWorker(`added-${workers.length}`)),
    async killFirstWorker() {
      await first.kill();
      workers.push(await startWorker('first'));
    },
    pids: () => workers.map(({ pid }) => pid),
    async stop() {
      await Promise.all([...workers.map((worker) => worker.kill()), database.end()]);
    },
  };
}
