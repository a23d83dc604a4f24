import { randomUUID } from 'node:crypto';
import type { Deployment, Surroundings, System } from '../system';
import type { LangGraphHandlers } from './langgraph-worker';
import { startPeer } from './peer';

/** The library with its PostgreSQL saver. It has no queue: a run starts where it was asked for. */
export const langGraph: System = {
  name: 'LangGraph',
  recoversAfter: 'the application invokes it again',
  deploy,
};

async function deploy(surroundings: Surroundings): Promise<Deployment> {
  const startWorker = () => startPeer<LangGraphHandlers>('langgraph-worker.ts', surroundings);
  let serving = await startWorker();
  const workers = [serving];
  let lastRun = '';

  return {
    async start(task) {
      const run = (lastRun = randomUUID());
      await serving.call('start', { run, content: JSON.stringify(task) });
      return run;
    },
    findApproval: async (run) =>
      (await serving.call('isWaiting', run)) ? () => serving.call('approve', run) : undefined,
    countCompleted: () => serving.call('countCompleted'),
    addWorker: async () => void workers.push(await startWorker()),
    async killFirstWorker() {
      await serving.kill();
      if (!workers[1]) throw new Error('No other worker is there to go on.');
      serving = workers[1];
      await serving.call('recover', lastRun);
    },
    pids: () => workers.map(({ pid }) => pid),
    stop: async () => void (await Promise.all(workers.map((worker) => worker.kill()))),
  };
}
