import type { RunSummary } from '@holdpoint/client';
import { dim, excerpt, table, textOf } from './line';
import type { Line, Span } from './line';
import { age } from './quantities';
import { modelOf, statusOf } from './run-words';

export function runTable(runs: RunSummary[], columns = 200): Line[] {
  const rows: Span[][] = [
    ['RUN', 'STATUS', 'AGENT', 'MODEL', 'CREATED', 'MESSAGE'].map(dim),
    ...runs.map((run) => [
      run.id,
      statusOf(run),
      run.agentName,
      modelOf(run),
      age(run.createdAt),
      run.message,
    ]),
  ];
  return table(rows).map((line, row) => {
    const cells = line.slice(0, -1);
    const room = columns - cells.map(textOf).join('').length;
    const message = runs[row - 1]?.erasedAt ? '(erased)' : runs[row - 1]?.message;
    // A narrow window loses the messages rather than the shape of the table.
    if (room < 12) return cells.slice(0, -1);
    return message === undefined ? line : [...cells, excerpt(message, room - 1)];
  });
}
