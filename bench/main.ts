import { Command, InvalidArgumentError } from 'commander';
import type { Figures } from './measures';
import { describeMachine, figuresTable, verdictsTable } from './report';
import type { System } from './system';
import { dbos, dbosDirect } from './systems/dbos';
import { floor } from './systems/floor';
import { holdpoint } from './systems/holdpoint';
import { langGraph } from './systems/langgraph';
import { TARGETS } from './targets';
import { runTrial } from './trial';
import { judge } from './verdicts';
import { WORKLOADS, type NamedWorkload } from './workloads';
import { crash } from './workloads/crash';

const MAX_ROUNDS = 20;

const SYSTEMS = [holdpoint, dbos, dbosDirect, langGraph, floor];
const USUAL_SYSTEMS = SYSTEMS.filter((system) => system !== dbosDirect);
const USUAL_WORKLOADS = WORKLOADS.filter(({ onlyHoldpoint }) => !onlyHoldpoint);

interface Options {
  workloads?: NamedWorkload[];
  systems?: System[];
  rounds: number;
}

const namesOf = (items: { name: string }[]) => items.map(({ name }) => name).join(',');

function optionHelp(all: { name: string }[], usual: { name: string }[]): string {
  return `all, or some of ${namesOf(all)} (default: ${namesOf(usual)})`;
}

function someOf<Item extends { name: string }>(items: Item[]) {
  return (text: string): Item[] => {
    if (text.toLowerCase() === 'all') return items;
    const names = new Set(text.toLowerCase().split(','));
    const chosen = items.filter(({ name }) => names.has(name.toLowerCase()));
    if (chosen.length === names.size) return chosen;
    throw new InvalidArgumentError(`Say all, or choose among ${namesOf(items)}.`);
  };
}

function parseRounds(text: string): number {
  const rounds = Number(text);
  if (Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS) return rounds;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_ROUNDS}.`);
}

async function benchmark({
  workloads = USUAL_WORKLOADS,
  systems = USUAL_SYSTEMS,
  rounds,
}: Options) {
  if (process.platform !== 'linux')
    throw new Error('The benchmark reads /proc, so it needs Linux.');
  const trials = new Map(systems.map((system): [System, Figures[]] => [system, []]));
  let postgresVersion = '';

  for (let round = 1; round <= rounds; round++) {
    for (const workload of workloads) {
      // The order alternates, so that a machine that drifts favours no system.
      for (const system of round % 2 === 1 ? systems : systems.toReversed()) {
        if (workload.onlyHoldpoint && system !== holdpoint) continue;
        // It only waits out BullMQ's timers, which takes up to a minute.
        if (system === floor && workload.run === crash && round > 1) continue;
        console.error(`Round ${round} of ${rounds}: ${workload.name} on ${system.name}`);
        const trial = await runTrial(system, workload.run);
        trials.get(system)?.push(trial.figures);
        postgresVersion = trial.postgresVersion;
      }
    }
  }

  const verdicts = judge(TARGETS, trials.get(holdpoint) ?? [], trials.get(dbos) ?? []);
  console.log(`\n${describeMachine(rounds, postgresVersion)}\n\n${figuresTable(trials)}`);
  if (verdicts.length > 0) console.log(`\n${verdictsTable(verdicts)}`);
  if (verdicts.some(({ outcome }) => outcome === 'MISSED')) process.exitCode = 1;
}

new Command('npm run bench --')
  .option('--workloads <names>', optionHelp(WORKLOADS, USUAL_WORKLOADS), someOf(WORKLOADS))
  .option('--systems <names>', optionHelp(SYSTEMS, USUAL_SYSTEMS), someOf(SYSTEMS))
  .option('--rounds <n>', 'how often to run each workload', parseRounds, 3)
  .action(benchmark)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  });
