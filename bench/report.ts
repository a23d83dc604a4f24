import { availableParallelism, cpus, totalmem } from 'node:os';
import { MEASURES, valuesOf, type Figures, type Measure } from './measures';
import { median } from './statistics';
import type { System } from './system';
import type { Verdict } from './verdicts';

const format = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 }).format;

function markdownTable(heading: string[], rows: string[][]): string {
  const lines = [heading, heading.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function withSpread(values: number[]): string {
  if (values.length === 0) return '';
  const [least, most] = [format(Math.min(...values)), format(Math.max(...values))];
  return least === most ? least : `${format(median(values))} (${least} to ${most})`;
}

export function describeMachine(rounds: number, postgresVersion: string): string {
  const memory = Math.round(totalmem() / 2 ** 30);
  return (
    `${rounds === 1 ? 'One round' : `Medians of ${rounds} rounds, with their range,`} on ` +
    `${availableParallelism()} cores (${cpus()[0]?.model}) and ${memory} GB, ` +
    `Node ${process.versions.node}, PostgreSQL ${postgresVersion}.`
  );
}

export function figuresTable(trials: Map<System, Figures[]>): string {
  const systems = [...trials.keys()];
  const rows = (Object.keys(MEASURES) as Measure[]).flatMap((measure) => {
    const columns = [...trials.values()].map((figures) => valuesOf(measure, figures));
    if (columns.flat().length === 0) return [];
    const row = [MEASURES[measure], ...columns.map(withSpread)];
    if (measure !== 'recoverySeconds') return [row];
    // The seconds mislead without it: some systems were helped.
    return [['D: goes on once', ...systems.map(({ recoversAfter }) => recoversAfter)], row];
  });
  return markdownTable(['Measure', ...systems.map(({ name }) => name)], rows);
}

function verdictRow({ target: { measure, over, bound, must, aim }, values, outcome }: Verdict) {
  const against = over && (over === 'DBOS' ? ", over DBOS's" : `, over "${MEASURES[over]}"`);
  const limit = (value?: number) => (value === undefined ? '' : format(value) + (over ? '×' : ''));
  const name = MEASURES[measure] + (against ?? '');
  return [name, withSpread(values), `${bound} ${limit(must)}`, limit(aim), outcome];
}

export function verdictsTable(verdicts: Verdict[]): string {
  return markdownTable(['Target', 'Holdpoint', 'Must', 'Aim', 'Verdict'], verdicts.map(verdictRow));
}
