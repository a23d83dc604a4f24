import type { Workload } from '../trial';
import { nowMs } from '../world/task';

export const crash: Workload = async ({ world, deployment, allCompleted }) => {
  const task = world.newTask({ steps: 2, tool: 'stall', resultBytes: 1024 });
  await world.timeOf(task, 'call 1', () => deployment.start(task));
  // It joins only now, so that the call in flight is known to be the first worker's.
  await deployment.addWorker();

  const killedAt = nowMs();
  const resumedAt = await world.timeOf(task, 'call 2', () => deployment.killFirstWorker());
  await allCompleted();
  return { recoverySeconds: (resumedAt - killedAt) / 1000, timesCalled: await world.checkCalls() };
};
