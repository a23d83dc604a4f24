import type { RunSummary } from '@holdpoint/client';
import { dim, toExcerpt, formatTable, getText } from './line';
import type { Line, Span } from './line';
import { formatAge } from './quantities';
import { formatModel, formatStatus } from './run-words';

export function runTable(runs: RunSummary[], columns = 200): Line[] {
  const rows: Span[][] = [
    ['RUN', 'STATUS', 'AGENT', 'MODEL', 'CREATED', 'MESSAGE'].map(dim),
    ...runs.map((run) => [
      run.id,
      formatStatus(run),
      run.agentName,
      formatModel(run),
      formatAge(run.createdAt),
      run.message,
    ]),
  ];
  return formatTable(rows).map((line, row) => {
    const cells = line.slice(0, -1);
    const room = columns - cells.map(getText).join('').length;
    const message = runs[row - 1]?.erasedAt ? '(erased)' : runs[row - 1]?.message;
    // A narrow window loses the messages rather than the shape of the table.
    if (room < 12) return cells.slice(0, -1);
    return message === undefined ? line : [...cells, toExcerpt(message, room - 1)];
  });
}
