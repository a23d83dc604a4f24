import { runHoldpoint } from '../../test/support/processes';
import { median } from '../statistics';
import { onApi } from '../trial';
import { nowMs } from '../world/task';

const WARM_UP_SAMPLES = 2;
const SAMPLES = 15;

/** From spawning to the exit, so its request counts too. */
export const commandStart = onApi(async (_trial, { url, token }) => {
  const env = { HOLDPOINT_URL: url, HOLDPOINT_TOKEN: token };
  const samples = [];
  while (samples.length < WARM_UP_SAMPLES + SAMPLES) {
    const startedAt = nowMs();
    const { code, stderr } = await runHoldpoint(['runs', 'list'], { env });
    if (code !== 0) throw new Error(stderr);
    samples.push(nowMs() - startedAt);
  }
  return { commandMs: median(samples.slice(WARM_UP_SAMPLES)) };
});
