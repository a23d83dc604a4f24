import { parseArgs } from 'node:util';
import { runChaos, SAFEGUARDS } from './chaos';
import { check } from './checker/check';
import { readJournals } from './checker/journals';
import { report } from './report';

const USAGE = `Usage: npm run chaos -- [--seed N] [--orders N] [--without ${SAFEGUARDS.join('|')}]`;

function readOptions() {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { seed: text, orders: text, without: text } });
  const { seed = '1', orders = '10000', without } = values;
  if (![seed, orders].every((number) => /^[1-9]\d*$/.test(number))) {
    throw new Error('--seed and --orders take a whole number from 1.');
  }
  if (without && !SAFEGUARDS.includes(without)) throw new Error(`Unknown safeguard: ${without}.`);
  return { seed: Number(seed), orders: Number(orders), without };
}

async function main(options: ReturnType<typeof readOptions>) {
  const startedAt = Date.now();
  const onProgress = (ended: number) => console.error(`${ended} runs have ended`);
  const outcome = await runChaos({ ...options, onProgress });
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  const read = readJournals(outcome.evidence);
  const findings = check(outcome.evidence, read);
  console.log(`Seed ${options.seed}, ${options.orders} orders, ${seconds} seconds`);
  console.log(report({ ...outcome, findings, journals: [...read.journals.values()] }));
  if (options.without) {
    console.log(`\nWithout ${options.without}: ${findings.length > 0 ? 'caught' : 'NOT CAUGHT'}`);
    process.exit(findings.length > 0 ? 0 : 1);
  }
  process.exit(findings.length + outcome.surprises.length > 0 ? 1 : 0);
}

try {
  void main(readOptions());
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exit(2);
}
