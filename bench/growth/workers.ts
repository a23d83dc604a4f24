import { onApi, type Trial } from '../trial';
import { nowMs } from '../world/task';

/** Slow enough for the slots to be the limit, and not the CPU. */
const PACE = { pieces: 2, pieceBytes: 20, pauseMs: 1000 };
/** Enough that the time to fill the slots at the start is a small part of the whole. */
const WAVES = 10;

export function newestWorker({ deployment }: Trial): number {
  return deployment.pids().at(-1) ?? NaN;
}

/** All are queued at once. The clock runs from the first start to the end of the last run. */
async function runsPerSecond({ world, deployment, allCompleted }: Trial, count: number) {
  const startedAt = nowMs();
  await Promise.all(
    Array.from({ length: count }, () => {
      const task = world.newTask({ steps: 1, tool: 'lookup', resultBytes: 0, pace: PACE });
      return world.timeOf(task, 'first token', () => deployment.start(task));
    }),
  );
  await allCompleted();
  return (count * 1000) / (nowMs() - startedAt);
}

/** The rate of two workers over that of one. */
export const workers = onApi(async (trial, api) => {
  const speedUp = async (slots: number) => {
    await api.stopWorkers();
    await api.addWorker({ HOLDPOINT_CONCURRENCY: `${slots}` });
    const ofOne = await runsPerSecond(trial, slots * WAVES);
    await api.addWorker({ HOLDPOINT_CONCURRENCY: `${slots}` });
    return (await runsPerSecond(trial, 2 * slots * WAVES)) / ofOne;
  };
  return { speedUpSmall: await speedUp(5), speedUpLarge: await speedUp(50) };
});
