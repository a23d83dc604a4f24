import { Batcher, rowSet, RunEntity, selectList } from '@holdpoint/database';
import { type Checkpoint, CHECKPOINT_SELECT } from '@holdpoint/run-store';
import { type Actor, can } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { validate as isUuid } from 'uuid';

const PAGE_CHECKPOINTS = 100;
/** A page ends with the checkpoint that takes it past this. */
export const PAGE_BYTES = 64 * 1024;

type RunKey = Pick<RunEntity, 'id' | 'organizationId'>;

interface Span {
  run: RunEntity;
  after: number;
}

const KEYS = rowSet<RunKey>('wanted', {
  id: ['uuid', ({ id }) => id],
  organization_id: ['uuid', ({ organizationId }) => organizationId],
});

const SPANS = rowSet<Span>('span', {
  run_id: ['uuid', ({ run }) => run.id],
  after: ['integer', ({ after }) => after],
  through: ['integer', ({ run, after }) => Math.min(run.headNumber, after + PAGE_CHECKPOINTS)],
});

const LOAD_PAGES = `
  SELECT span.after, ${CHECKPOINT_SELECT}
  FROM (SELECT run_id, after, max(through) AS through FROM ${SPANS.sql} GROUP BY 1, 2) span,
  LATERAL (
    SELECT *, sum(octet_length(body)) OVER (ORDER BY number) - octet_length(body) AS bytes_before
    FROM checkpoints WHERE run_id = span.run_id AND number > span.after AND number <= span.through
  ) c
  WHERE c.bytes_before < ${PAGE_BYTES}
  ORDER BY c.number`;

/** The reads of all of a process's streams, gathered into shared statements. */
@Injectable()
export class FeedReads {
  private readonly runs = new Batcher((keys: RunKey[]) => this.findRuns(keys));
  private readonly pages = new Batcher((spans: Span[]) => this.loadPages(spans));
  private readonly findStatement: string;

  constructor(private readonly database: DataSource) {
    this.findStatement = `
      SELECT ${selectList(database, RunEntity, 'r')} FROM runs r
      WHERE (r.id, r.organization_id) IN (SELECT id, organization_id FROM ${KEYS.sql})`;
  }

  /** A run beyond the actor's reach is absent, exactly as an unknown one. */
  async run(actor: Actor, id: string): Promise<RunEntity | undefined> {
    if (!isUuid(id)) return undefined;
    const run = await this.runs.add({ id, organizationId: actor.organizationId });
    return run && can(actor, 'agent:run:get', run) ? run : undefined;
  }

  /** The next few checkpoints, and none past the head that the row names. */
  checkpoints(run: RunEntity, after: number): Promise<Checkpoint[]> {
    return this.pages.add({ run, after });
  }

  private async findRuns(keys: RunKey[]): Promise<(RunEntity | undefined)[]> {
    const rows = await this.database.query<RunEntity[]>(this.findStatement, KEYS.parameters(keys));
    const byId = new Map(rows.map((run) => [run.id, run]));
    return keys.map(({ id }) => byId.get(id));
  }

  private async loadPages(spans: Span[]): Promise<Checkpoint[][]> {
    const rows = await this.database.query<(Checkpoint & { after: number })[]>(
      LOAD_PAGES,
      SPANS.parameters(spans),
    );
    const pages = new Map(
      spans.map(({ run, after }) => [`${run.id} ${after}`, [] as Checkpoint[]]),
    );
    for (const row of rows) pages.get(`${row.runId} ${row.after}`)?.push(row);
    return spans.map(
      ({ run, after }) =>
        pages.get(`${run.id} ${after}`)?.filter(({ number }) => number <= run.headNumber) ?? [],
    );
  }
}
