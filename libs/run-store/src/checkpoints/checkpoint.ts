import type { RunStatus } from '@holdpoint/core';
import { prepareStatement, defineRowSet } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';

export interface Checkpoint {
  runId: string;
  number: number;
  format: number;
  hash: Buffer;
  /** Erasure replaces the salt and the body with their digest. */
  salt: Buffer | null;
  body: Buffer | null;
  digest: Buffer | null;
  signedStatus: RunStatus | null;
  keyId: string | null;
  signature: Buffer | null;
}

/** A checkpoint that is about to become its run's head. */
export interface NewCheckpoint extends Checkpoint {
  tag: Buffer;
}

export const CHECKPOINT_SELECT = `
  c.run_id AS "runId", c.number, c.format, c.hash, c.salt, c.body, c.digest,
  c.signed_status AS "signedStatus", c.key_id AS "keyId", c.signature`;

export const CHECKPOINT_INSERT =
  'run_id, number, format, hash, salt, body, signed_status, key_id, signature';

/** For a `defineRowSet` of anything that carries a new checkpoint. */
export const NEW_CHECKPOINT_COLUMNS = {
  run_id: defineColumn('uuid', 'runId'),
  number: defineColumn('integer', 'number'),
  format: defineColumn('smallint', 'format'),
  hash: defineColumn('bytea', 'hash'),
  salt: defineColumn('bytea', 'salt'),
  body: defineColumn('bytea', 'body'),
  signed_status: defineColumn('text', 'signedStatus'),
  key_id: defineColumn('text', 'keyId'),
  signature: defineColumn('bytea', 'signature'),
  tag: defineColumn('bytea', 'tag'),
};

function defineColumn(type: string, field: keyof NewCheckpoint) {
  return [type, ({ checkpoint }: { checkpoint: NewCheckpoint }) => checkpoint[field]] as const;
}

interface Span {
  id: string;
  headNumber: number;
}

const SPANS = defineRowSet<Span>('span', {
  run_id: ['uuid', ({ id }) => id],
  head: ['integer', ({ headNumber }) => headNumber],
});

const LOAD = prepareStatement<Checkpoint>(`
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
