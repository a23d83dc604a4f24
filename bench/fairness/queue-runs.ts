import type { Deployment } from '../system';
import type { World } from '../world/world';

const AT_A_TIME = 50;

export const SHORT_TASK = { steps: 2, tool: 'lookup', resultBytes: 1024 } as const;

/** Resolves once all are accepted. `ends` gets the time of each one's last step, as they come. */
export async function queueRuns(world: World, start: Deployment['start'], count: number) {
  const ends: number[] = [];
  const endings: Promise<unknown>[] = [];
  const oneAfterAnother = async () => {
    while (endings.length < count) {
      const task = world.newTask(SHORT_TASK);
      endings.push(world.timeOf(task, 'last step', () => undefined).then((at) => ends.push(at)));
      await start(task);
    }
  };
  await Promise.all(Array.from({ length: AT_A_TIME }, oneAfterAnother));
  return { ends, ended: Promise.all(endings) };
}
