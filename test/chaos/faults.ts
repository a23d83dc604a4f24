import fc from 'fast-check';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Holdpoint } from '../support/processes';
import { waitFor } from '../support/wait-for';
import { LEASE_MS, type Trial } from './trial';

const BETWEEN_FAULTS_MS = 700;

/** `pick` chooses among the living processes. */
type Fault = (trial: Trial, pick: (among: Holdpoint[]) => Holdpoint | undefined) => unknown;

const signal =
  (role: 'apis' | 'workers', name: NodeJS.Signals): Fault =>
  async ({ stack }, pick) => {
    const victim = await waitFor(() => pick(stack[role]));
    victim.kill(name);
    if (name === 'SIGSTOP') {
      await sleep(2 * LEASE_MS);
      victim.kill('SIGCONT');
    }
  };

const FAULTS: Record<string, Fault> = {
  'worker killed': signal('workers', 'SIGKILL'),
  'worker frozen': signal('workers', 'SIGSTOP'),
  'worker stopped': signal('workers', 'SIGTERM'),
  'API killed': signal('apis', 'SIGKILL'),
  'API frozen': signal('apis', 'SIGSTOP'),
  'API stopped': signal('apis', 'SIGTERM'),
  'Redis emptied': ({ stack }) => stack.redis.restartEmpty(),
  'PostgreSQL crashed': async ({ stack: { postgres } }) => {
    // An immediate shutdown: no checkpoint is made, and the next start replays the log.
    if (postgres) process.kill(postgres.pid(), 'SIGQUIT');
    await postgres?.stop();
    await postgres?.start();
  },
  "commits' answers cut": ({ proxy }) => proxy.loseAnswersToCommits(5),
};

export const FAULT_NAMES = Object.keys(FAULTS);

/** Deals faults from a shuffled deck, so that each comes once in a round. The first is played out. */
export async function strikeUntil(isOver: () => boolean, trial: Trial, seed: number) {
  const struck: Record<string, number> = {};
  const deck = fc.shuffledSubarray(FAULT_NAMES, { minLength: FAULT_NAMES.length });
  for (let round = 0; ; round++) {
    const pick = (among: Holdpoint[]) => among[round % among.length];
    for (const name of fc.sample(deck, { seed: seed + round, numRuns: 1 }).flat()) {
      await sleep(BETWEEN_FAULTS_MS);
      if (round > 0 && isOver()) return struck;
      await FAULTS[name]?.(trial, pick);
      struck[name] = (struck[name] ?? 0) + 1;
    }
  }
}
