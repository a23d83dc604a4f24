import { Command, InvalidArgumentError } from 'commander';
import type { Figures } from './measures';
import { describeMachine, figuresTable, verdictsTable } from './report';
import type { System } from './system';
import { floor } from './systems/floor';
import { holdpoint } from './systems/holdpoint';
import { judge } from './targets';
import { runTrial, type Workload } from './trial';
import { commandStart } from './workloads/command-start';
import { crash } from './workloads/crash';
import { firstToken } from './workloads/first-token';
import { latency } from './workloads/latency';
import { longRuns } from './workloads/long-runs';
import { openStreams } from './workloads/open-streams';
import { shortRuns } from './workloads/short-runs';
import { stalledReaders } from './workloads/stalled-readers';

const MAX_ROUNDS = 20;

const SYSTEMS: System[] = [holdpoint, floor];

const WORKLOADS: { name: string; run: Workload; only?: System }[] = [
  { name: 'A', run: shortRuns },
  { name: 'B', run: longRuns },
  { name: 'C', run: latency },
  { name: 'D', run: crash },
  { name: 'E', run: openStreams, only: holdpoint },
  { name: 'F', run: firstToken, only: holdpoint },
  { name: 'G', run: stalledReaders, only: holdpoint },
  { name: 'H', run: commandStart, only: holdpoint },
];

interface Options {
  workloads?: typeof WORKLOADS;
  systems?: System[];
  rounds: number;
}

function someOf<Item extends { name: string }>(items: Item[]) {
  return (text: string): Item[] => {
    const names = new Set(text.toLowerCase().split(','));
    const chosen = items.filter(({ name }) => names.has(name.toLowerCase()));
    if (chosen.length === names.size) return chosen;
    throw new InvalidArgumentError(`Choose among ${items.map(({ name }) => name).join(',')}.`);
  };
}

function parseRounds(text: string): number {
  const rounds = Number(text);
  if (Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS) return rounds;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_ROUNDS}.`);
}

async function benchmark({ workloads = WORKLOADS, systems = SYSTEMS, rounds }: Options) {
  if (process.platform !== 'linux')
    throw new Error('The benchmark reads /proc, so it needs Linux.');
  const trials = new Map(systems.map(({ name }): [string, Figures[]] => [name, []]));
  let postgresVersion = '';

  for (let round = 1; round <= rounds; round++) {
    for (const workload of workloads) {
      // The order alternates, so that a machine that drifts favours no system.
      for (const system of round % 2 === 1 ? systems : systems.toReversed()) {
        if (workload.only && workload.only !== system) continue;
        // It only waits out BullMQ's timers, which takes up to a minute.
        if (system === floor && workload.run === crash && round > 1) continue;
        console.error(`Round ${round} of ${rounds}: ${workload.name} on ${system.name}`);
        const trial = await runTrial(system, workload.run);
        trials.get(system.name)?.push(trial.figures);
        postgresVersion = trial.postgresVersion;
      }
    }
  }

  const verdicts = judge(trials.get(holdpoint.name) ?? []);
  console.log(`\n${describeMachine(rounds, postgresVersion)}\n\n${figuresTable(trials)}`);
  if (verdicts.length > 0) console.log(`\n${verdictsTable(verdicts)}`);
  if (verdicts.some(({ holds }) => !holds)) process.exitCode = 1;
}

new Command('npm run bench --')
  .option('--workloads <names>', 'some of A to H, such as A,C (default: all)', someOf(WORKLOADS))
  .option('--systems <names>', 'some of holdpoint,floor (default: all)', someOf(SYSTEMS))
  .option('--rounds <n>', 'how often to run each workload', parseRounds, 3)
  .action(benchmark)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  });
