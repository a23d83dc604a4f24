import { openEvents, readEvents } from '../event-stream';
import { peakMegabytes } from '../meters/memory';
import type { Api } from '../system';
import { onApi, type Trial } from '../trial';

const STALLED = 100;
/** Almost the longest answer allowed, 4 MB. It is sent as deltas, and again at the end. */
const PACE = { pieces: 240, pieceBytes: 16 * 1024, pauseMs: 10 };

/** One reader keeps up with a long answer, beside some that read nothing. */
async function peakWith(stalled: number, { world, deployment }: Trial, api: Api): Promise<number> {
  const task = world.newTask({ steps: 1, tool: 'lookup', resultBytes: 0, pace: PACE });
  const runId = await deployment.start(task);
  const streams = await Promise.all(Array.from({ length: stalled }, () => openEvents(api, runId)));
  try {
    await readEvents(await openEvents(api, runId));
    return peakMegabytes(api.pid);
  } finally {
    for (const stream of streams) stream.destroy();
  }
}

export const stalledReaders = onApi(async (trial, api) => {
  const without = await peakWith(0, trial, api);
  return { stalledMegabytes: ((await peakWith(STALLED, trial, api)) - without) / STALLED };
});
