import { join } from 'node:path';
import { strikeUntil } from './faults';
import { ordersFrom } from './orders';
import { startTrial } from './trial';

export const SAFEGUARDS = ['fencing', 'attempt-record', 'decision-lock'];

const ORDERS_AT_ONCE = 100;

interface ChaosOptions {
  seed: number;
  orders: number;
  /** One of `SAFEGUARDS`, to show that the checker can fail. */
  without?: string;
  onProgress?: (ended: number) => void;
}

/** Serves the seed's orders on two APIs and three workers, under faults from first to last. */
export async function runChaos({ seed, orders, without, onProgress }: ChaosOptions) {
  const env = without ? { ...preloading('take-away.cjs'), TAKE_AWAY: without } : {};
  const trial = await startTrial({ size: { api: 2, worker: 3 }, env });
  const progress = setInterval(() => onProgress?.(trial.told.endings.length), 10_000);
  try {
    let isOver = false;
    const patienceMs = without ? 60_000 : 300_000;
    const [faults] = await Promise.all([
      strikeUntil(() => isOver, trial, seed),
      trial
        .serve(ordersFrom(seed, orders).values(), ORDERS_AT_ONCE, patienceMs)
        .finally(() => (isOver = true)),
    ]);
    return { faults, evidence: await trial.evidence(), surprises: trial.surprises() };
  } finally {
    clearInterval(progress);
    await trial.stop();
  }
}

/** Faults inside a process come from outside the product, so no setting of it can switch them on. */
export function preloading(file: string) {
  return { NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'preloads', file))}` };
}
