import { commitsSinceCreation, storedBytes, writeTransactions } from '../meters/database';
import type { Trial, Workload } from '../trial';
import { nowMs } from '../world/task';

const WARM_UP_RUNS = 100;
const RUNS = 500;
const IN_FLIGHT = 50;

/** The model's server says when a run ends, so that the system is not asked over and over. */
export async function runMany(
  { world, deployment, allCompleted }: Trial,
  count: number,
): Promise<void> {
  let left = count;
  const oneAfterAnother = async () => {
    while (left-- > 0) {
      const task = world.newTask({ steps: 5, tool: 'lookup', resultBytes: 1024 });
      await world.timeOf(task, 'last step', () => deployment.start(task));
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, oneAfterAnother));
  await allCompleted();
}

export const shortRuns: Workload = async (trial) => {
  const { databaseUrl, deployment } = trial;
  await runMany(trial, WARM_UP_RUNS);

  const bytesBefore = await storedBytes(databaseUrl);
  const writesBefore = await writeTransactions(databaseUrl);
  const cpuBefore = trial.cpuMs();
  const startedAt = nowMs();
  await runMany(trial, RUNS);
  const seconds = (nowMs() - startedAt) / 1000;
  const cpu = trial.cpuMs() - cpuBefore;
  const writes = (await writeTransactions(databaseUrl)) - writesBefore;

  await deployment.stop();
  return {
    runsPerSecond: RUNS / seconds,
    cpuPerRun: cpu / RUNS,
    writesPerRun: writes / RUNS,
    commitsPerRun: (await commitsSinceCreation(databaseUrl)) / (WARM_UP_RUNS + RUNS),
    kilobytesPerRun: ((await storedBytes(databaseUrl)) - bytesBefore) / 1024 / RUNS,
  };
};
