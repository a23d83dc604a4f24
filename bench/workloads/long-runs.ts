import { storedBytes } from '../meters/database';
import type { Trial, Workload } from '../trial';
import { nowMs } from '../world/task';

/** Tables grow by 8 KB pages, which is too coarse for one short run. */
const SHORT_RUNS = 5;

async function runOne({ world, deployment, databaseUrl, allCompleted }: Trial, steps: number) {
  const task = world.newTask({ steps, tool: 'lookup', resultBytes: 2048 });
  const bytesBefore = await storedBytes(databaseUrl);
  const startedAt = nowMs();
  await world.timeOf(task, 'last step', () => deployment.start(task));
  await allCompleted();
  const seconds = (nowMs() - startedAt) / 1000;
  return { seconds, kilobytes: ((await storedBytes(databaseUrl)) - bytesBefore) / 1024 };
}

export const longRuns: Workload = async (trial) => {
  // The first rows of a table and its indexes take pages that later runs share.
  await runOne(trial, 20);
  let kilobytesOf20 = 0;
  for (let run = 0; run < SHORT_RUNS; run++) {
    kilobytesOf20 += (await runOne(trial, 20)).kilobytes / SHORT_RUNS;
  }
  const long = await runOne(trial, 200);
  return {
    kilobytesOf20,
    kilobytesOf200: long.kilobytes,
    storageGrowth: long.kilobytes / kilobytesOf20,
    secondsOf200: long.seconds,
  };
};
