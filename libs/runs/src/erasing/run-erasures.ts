import { Refusal } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { authorize, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { NIL } from 'uuid';
import { UnverifiedRecord } from '../checkpoints/record-refusals';
import { narrow, type RunFilter } from '../listing/run-filter';
import { Eraser } from './eraser';

const BATCH = 200;

@Injectable()
export class RunErasures {
  constructor(
    private readonly database: DataSource,
    private readonly eraser: Eraser,
  ) {}

  /** Erases the finished runs that a list with this filter shows. Children and forks count too. */
  async erase(actor: Actor, organizationId: string, filter: RunFilter): Promise<number> {
    authorize(actor, 'organization:write', { organizationId });
    let erased = 0;
    const problems: string[] = [];
    for await (const run of this.matching(actor, filter)) {
      try {
        erased += await this.eraser.erase(run, { by: actor.user });
      } catch (error) {
        if (!(error instanceof UnverifiedRecord)) throw error;
        problems.push(`${error.runId}, because ${error.chain.problem}`);
      }
    }
    if (problems.length === 0) return erased;
    throw new Refusal(
      'CONFLICT',
      `Runs erased: ${erased}. Not erased: ${problems.length}, such as ${problems[0] ?? ''}.`,
    );
  }

  private async *matching(actor: Actor, filter: RunFilter): AsyncGenerator<RunEntity> {
    let after: string | undefined = NIL;
    while (after) {
      const query = this.database
        .createQueryBuilder(RunEntity, 'run')
        .select(['run.id', 'run.organizationId'])
        .where({ organizationId: actor.organizationId })
        .andWhere('run.finishedAt IS NOT NULL AND run.erasedAt IS NULL AND run.parentId IS NULL')
        .andWhere('run.id > :after', { after });
      narrow(query, actor, filter);
      const runs: RunEntity[] = await query.orderBy('run.id').limit(BATCH).getMany();
      yield* runs;
      after = runs[BATCH - 1]?.id;
    }
  }
}
