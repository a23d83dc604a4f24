import { prepared, rowSet } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';
import { CHECKPOINT_SELECT, type Checkpoint } from './checkpoint';

interface Span {
  id: string;
  headNumber: number;
}

const SPANS = rowSet<Span>('span', {
  run_id: ['uuid', ({ id }) => id],
  head: ['integer', ({ headNumber }) => headNumber],
});

const LOAD = prepared<Checkpoint>(`
  SELECT ${CHECKPOINT_SELECT}
  FROM ${SPANS.sql}
  JOIN checkpoints c ON c.run_id = span.run_id AND c.number <= span.head`);

/**
 * Each run's checkpoints up to the head that was read with it. Checkpoints never change, so a row
 * and its checkpoints always show one instant, however much later they are loaded.
 */
export async function loadCheckpoints(
  manager: EntityManager,
  runs: Span[],
): Promise<(run: Span) => Checkpoint[]> {
  const longest = new Map<string, Span>();
  for (const run of runs) {
    if (run.headNumber > (longest.get(run.id)?.headNumber ?? 0)) longest.set(run.id, run);
  }
  const rows = await LOAD(manager, SPANS.parameters([...longest.values()]));
  const byRun = groupByRun(rows);
  return (run) => byRun.get(run.id)?.filter(({ number }) => number <= run.headNumber) ?? [];
}

export function groupByRun<Row extends Checkpoint>(rows: Row[]): Map<string, Row[]> {
  const byRun = new Map<string, Row[]>();
  for (const row of rows.toSorted((a, b) => a.number - b.number)) {
    const group = byRun.get(row.runId);
    if (group) group.push(row);
    else byRun.set(row.runId, [row]);
  }
  return byRun;
}
