import { waitFor } from '../../test/support/wait-for';
import { openEvents, readEvents } from '../event-stream';
import { peakMegabytes } from '../meters/memory';
import { onApi } from '../trial';

const STREAMS = 1000;
const AT_A_TIME = 50;

async function inBatches(act: (index: number) => Promise<unknown>): Promise<void> {
  for (let done = 0; done < STREAMS; done += AT_A_TIME) {
    await Promise.all(Array.from({ length: AT_A_TIME }, (_, index) => act(done + index)));
  }
}

/** Each stream follows a run of its own, which is held until all are open. */
export const openStreams = onApi(async ({ world, deployment, allCompleted }, api) => {
  const runIds: string[] = [];
  const readers: Promise<void>[] = [];
  await inBatches(async (index) => {
    const runId = await deployment.start(
      world.newTask({ steps: 2, tool: 'refund', resultBytes: 1024 }),
    );
    runIds[index] = runId;
    const stream = await openEvents(api, runId);
    await new Promise<void>((resolve, reject) => {
      const reader = readEvents(stream, (type) => type === 'approval_requested' && resolve());
      readers.push(reader);
      reader.catch(reject);
    });
  });

  await inBatches(async (index) => {
    const approve = await waitFor(() => deployment.findApproval(runIds[index] ?? ''));
    await approve();
  });
  await Promise.all(readers);
  await allCompleted();
  return { streamsMegabytes: peakMegabytes(api.pid) };
});
