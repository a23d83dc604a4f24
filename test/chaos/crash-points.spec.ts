import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { preloading } from './chaos';
import { check } from './checker/check';
import { CRASH_POINTS } from './crash-points';
import { type Order, orderOf } from './orders';
import { startTrial, type Trial } from './trial';

/** The first orders meet nearly every point, and wait for a new process after each. */
const PATIENCE_MS = CRASH_POINTS.length * 15_000;

/** Each has parallel calls, a quorum and a child. Most have an edit, and some end another way. */
const TRAITS: Partial<Order>[] = [
  {},
  { model: 'refuses' },
  { customer: 'writes again' },
  { verdict: 'deny' },
  {},
  { customer: 'cancels' },
];

const folder = mkdtempSync(join(tmpdir(), 'holdpoint-points-'));
const unreached = () => readdirSync(folder);
let trial: Trial;

afterAll(async () => {
  await trial.stop();
  rmSync(folder, { recursive: true });
});

function* ordersUntilAllAreReached() {
  const deadline = Date.now() + PATIENCE_MS;
  for (let count = 0; unreached().length > 0 && Date.now() < deadline; count++) {
    const traits = TRAITS[count % TRAITS.length];
    yield orderOf(`order-${count + 1}`, { plot: 'courier', verdict: 'edit', ...traits });
  }
}

test(
  'a process killed at each crash point loses no run, doubles no write and skips no approval',
  async () => {
    const env = { ...preloading('crash-points.cjs'), CRASH_POINTS: folder };
    trial = await startTrial({ size: { api: 1, worker: 2 }, env });
    for (const point of CRASH_POINTS) writeFileSync(join(folder, point), '');

    await trial.serve(ordersUntilAllAreReached(), 12, PATIENCE_MS);

    expect(check(await trial.evidence())).toEqual([]);
    expect(trial.surprises()).toEqual([]);
    expect(unreached()).toEqual([]);
  },
  3 * PATIENCE_MS,
);
