import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '../../test/support/wait-for';
import { median } from '../statistics';
import type { Trial, Workload } from '../trial';
import { nowMs, type Milestone } from '../world/task';

const WARM_UP_SAMPLES = 20;
const SAMPLES = 50;
const IDLE_MS = 25;

async function sample({ world, deployment, allCompleted }: Trial) {
  const task = world.newTask({ steps: 2, tool: 'refund', resultBytes: 1024 });
  const timeFromIdle = async (milestone: Milestone, act: () => Promise<unknown>) => {
    await sleep(IDLE_MS);
    const sentAt = nowMs();
    return (await world.timeOf(task, milestone, act)) - sentAt;
  };

  let runId = '';
  const startMs = await timeFromIdle('first step', async () => {
    runId = await deployment.start(task);
  });
  const approve = await waitFor(() => deployment.findApproval(runId));
  const approvalMs = await timeFromIdle('call 1', approve);
  await allCompleted();
  return { startMs, approvalMs };
}

export const latency: Workload = async (trial) => {
  const samples = [];
  while (samples.length < WARM_UP_SAMPLES + SAMPLES) samples.push(await sample(trial));
  const measured = samples.slice(WARM_UP_SAMPLES);
  return {
    startMs: median(measured.map(({ startMs }) => startMs)),
    approvalMs: median(measured.map(({ approvalMs }) => approvalMs)),
  };
};
