import { openEvents, readEvents } from '../event-stream';
import { median, percentile } from '../statistics';
import type { Api } from '../system';
import { onApi, type Trial } from '../trial';
import { nowMs } from '../world/task';

const WARM_UP_SAMPLES = 5;
const SAMPLES = 40;
/** The second piece comes after the target, so the answer's end cannot carry the first token. */
const PACE = { pieces: 2, pieceBytes: 20, pauseMs: 150 };

async function sample({ world, deployment }: Trial, api: Api): Promise<number> {
  const task = world.newTask({ steps: 1, tool: 'lookup', resultBytes: 0, pace: PACE });
  let arrivedAt: number | undefined;
  const sentAt = await world.timeOf(task, 'first token', async () => {
    await readEvents(await openEvents(api, await deployment.start(task)), (type) => {
      if (type === 'text_delta') arrivedAt ??= nowMs();
    });
  });
  if (arrivedAt === undefined) throw new Error('A stream had no text.');
  return arrivedAt - sentAt;
}

export const firstToken = onApi(async (trial, api) => {
  const samples = [];
  while (samples.length < WARM_UP_SAMPLES + SAMPLES) samples.push(await sample(trial, api));
  const measured = samples.slice(WARM_UP_SAMPLES);
  return { firstTokenMs: median(measured), slowFirstTokenMs: percentile(measured, 95) };
});
