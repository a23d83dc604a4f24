import { availableParallelism, cpus, totalmem } from 'node:os';
import { MEASURES, valuesOf, type Figures, type Measure } from './measures';
import { median } from './statistics';
import type { Verdict } from './targets';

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

export function figuresTable(trialsBySystem: Map<string, Figures[]>): string {
  const rows = (Object.keys(MEASURES) as Measure[]).flatMap((measure) => {
    const columns = [...trialsBySystem.values()].map((trials) => valuesOf(measure, trials));
    return columns.flat().length === 0 ? [] : [[MEASURES[measure], ...columns.map(withSpread)]];
  });
  return markdownTable(['Measure', ...trialsBySystem.keys()], rows);
}

export function verdictsTable(verdicts: Verdict[]): string {
  return markdownTable(
    ['Target', 'Under', 'Worst round', 'Holds'],
    verdicts.map(({ measure, under, worst, holds }) => [
      MEASURES[measure],
      format(under),
      format(worst),
      holds ? 'yes' : 'NO',
    ]),
  );
}
