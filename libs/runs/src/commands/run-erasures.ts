import { Refusal } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { Eraser, Erasure, narrow, UnverifiedRecord } from '@holdpoint/run-store';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource, In } from 'typeorm';
import { NIL } from 'uuid';
import { checkErasure, type ErasureRequest, type RunSpan } from './erasure-request';

const BATCH = 200;

const SPAN =
  'SELECT min(created_at) AS first, max(created_at) AS last FROM runs WHERE organization_id = $1';

@Injectable()
export class RunErasures {
  constructor(
    private readonly database: DataSource,
    private readonly eraser: Eraser,
  ) {}

  /** Erases the finished runs that a list with this filter shows. Children and forks count too. */
  async erase(actor: Actor, organizationId: string, request: ErasureRequest) {
    authorize(actor, 'organization:write', { organizationId });
    const [span] = await this.database.query<[RunSpan]>(SPAN, [organizationId]);
    checkErasure(request, span, Date.now());
    if (request.agentRunIds) await this.checkIds(organizationId, request.agentRunIds);

    const erasure = new Erasure({ by: actor.user }, request.dryRun ?? false);
    let skippedUnfinished = 0;
    const problems: string[] = [];
    for await (const run of this.matching(actor, request)) {
      try {
        if (run.finishedAt) await this.eraser.erase(run, erasure);
        else skippedUnfinished++;
      } catch (error) {
        if (!(error instanceof UnverifiedRecord)) throw error;
        problems.push(`${error.runId}, because ${error.record.problem}`);
      }
    }
    const { erased, deferred } = erasure.counts;
    if (problems.length === 0) return { erased, deferred, skippedUnfinished };
    const verb = request.dryRun ? 'to erase' : 'erased';
    throw new Refusal(
      'CONFLICT',
      `Runs ${verb}: ${erased}. Not ${verb}: ${problems.length}, such as ${problems[0] ?? ''}.`,
    );
  }

  /** An id that is passed over in silence would look like an erased run. */
  private async checkIds(organizationId: string, ids: string[]): Promise<void> {
    const runs = await this.database.manager.find(RunEntity, {
      select: { id: true, rootId: true },
      where: { organizationId, id: In(ids) },
    });
    const rootIds = new Map(runs.map(({ id, rootId }) => [id, rootId]));
    for (const id of ids) {
      const rootId = rootIds.get(id);
      if (rootId === undefined) {
        throw new Refusal('NOT_FOUND', `There is no run ${id}. Nothing was erased.`);
      }
      if (rootId !== null && !rootIds.has(rootId)) {
        throw new Refusal(
          'INVALID',
          `${id} is a sub-agent's run, which goes with the run that called it: ${rootId}. Nothing was erased.`,
        );
      }
    }
  }

  private async *matching(
    actor: Actor,
    { filter, agentRunIds }: ErasureRequest,
  ): AsyncGenerator<RunEntity> {
    let after: string | undefined = NIL;
    while (after) {
      const query = this.database
        .createQueryBuilder(RunEntity, 'run')
        .select(['run.id', 'run.organizationId', 'run.forkedFrom', 'run.finishedAt'])
        .where({ organizationId: actor.organizationId })
        .andWhere('run.erasedAt IS NULL AND run.parentId IS NULL')
        .andWhere('run.id > :after', { after });
      if (agentRunIds) query.andWhere({ id: In(agentRunIds) });
      narrow(query, actor, filter ?? {});
      const runs: RunEntity[] = await query.orderBy('run.id').limit(BATCH).getMany();
      yield* runs;
      after = runs[BATCH - 1]?.id;
    }
  }
}
