import type { MemoryRun, Moment } from './memory-run';

/**
 * Where the worker dies. A number counts the workers' commits, from 1. With a tool's name, `before`
 * is when its call is recorded but not yet sent, and `after` is when it has run but its result is
 * not yet recorded.
 */
export type CrashPoint = { before: number | string } | { after: number | string };

const reached = new WeakSet<CrashPoint>();

/** Makes the run's worker die once, and returns a way to ask whether it has. */
export function planCrash(run: MemoryRun, point: CrashPoint): () => boolean {
  const [side, target] = 'before' in point ? ['before', point.before] : ['after', point.after];
  let commits = 0;
  let hasCrashed = false;

  const isThere = (moment: Moment) => {
    if (typeof target === 'number') return moment.side === side && commits === target;
    const type = side === 'before' ? 'attempt' : 'result';
    return moment.side !== side && listToolNames(moment, type, run).includes(target);
  };
  run.diesAt = (moment) => {
    if (moment.side === 'before') commits += 1;
    if (hasCrashed || !isThere(moment)) return false;
    reached.add(point);
    return (hasCrashed = true);
  };
  return () => hasCrashed;
}

function listToolNames({ entries }: Moment, type: 'attempt' | 'result', { state }: MemoryRun) {
  return entries.map((entry) => entry.type === type && state.calls.get(entry.callId)?.request.name);
}

/**
 * Runs a scenario once for each point at which its worker can die, and a last time with no crash.
 * The scenario passes `crash` on to `runAgent`. Resolves to the number of crashes.
 */
export async function crashEverywhere(
  scenario: (crash: CrashPoint) => Promise<void>,
): Promise<number> {
  for (let crashes = 0; ; crashes += 1) {
    const commit = Math.floor(crashes / 2) + 1;
    const point = crashes % 2 === 0 ? { before: commit } : { after: commit };
    try {
      await scenario(point);
    } catch (cause) {
      const where = reached.has(point) ? `crash: ${JSON.stringify(point)}` : 'no crash';
      throw new Error(`With ${where}\n\n${String(cause)}`, { cause });
    }
    if (reached.has(point)) continue;
    if (crashes === 0) throw new Error('Nothing crashed. Pass `crash` on to runAgent.');
    return crashes;
  }
}
