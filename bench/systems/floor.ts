import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Queue } from 'bullmq';
import { Client } from 'pg';
import { startChild } from '../child';
import type { Deployment, Surroundings, System } from '../system';
import type { FloorJob } from './floor-worker';

const SCHEMA = `CREATE TABLE steps (
  run uuid, number integer, is_last boolean NOT NULL, message text NOT NULL,
  PRIMARY KEY (run, number))`;

/** The least that a durable design can do. It has no API, permissions, leases or fencing. */
export const floor: System = { name: 'Floor', recoversAfter: "its job's lock ends", deploy };

async function deploy(surroundings: Surroundings): Promise<Deployment> {
  const database = new Client(surroundings.databaseUrl);
  await database.connect();
  await database.query(SCHEMA);

  const startWorker = () => startChild(join(__dirname, 'floor-worker.ts'), surroundings);
  const firstWorker = await startWorker();
  const workers = [firstWorker];
  const queue = new Queue<FloorJob>('floor', {
    connection: { url: surroundings.redisUrl },
    defaultJobOptions: { removeOnComplete: true },
  });
  const messages = new Map<string, string>();

  return {
    async start(task) {
      const job = { run: randomUUID(), message: JSON.stringify(task), approved: false };
      messages.set(job.run, job.message);
      await queue.add('run', job);
      return job.run;
    },
    async findApproval(run) {
      const { rowCount } = await database.query('SELECT FROM steps WHERE run = $1', [run]);
      const message = messages.get(run);
      if (!rowCount || !message) return undefined;
      return () => queue.add('run', { run, message, approved: true });
    },
    async countCompleted() {
      return (await database.query('SELECT count(*)::int FROM steps WHERE is_last')).rows[0].count;
    },
    addWorker: async () => void workers.push(await startWorker()),
    killFirstWorker: () => void firstWorker.kill(),
    pids: () => workers.map((worker) => Number(worker.process.pid)),
    async stop() {
      await Promise.all([...workers.map((worker) => worker.kill()), queue.close(), database.end()]);
    },
  };
}
