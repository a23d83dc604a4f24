import { Batcher, type RunEntity } from '@holdpoint/database';
import {
  type Checkpoint,
  type CheckpointPage,
  findRunsByKeys,
  loadCheckpointPages,
  type RunKey,
} from '@holdpoint/run-store';
import { type Actor, can } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { validate as isUuid } from 'uuid';

/** The reads of all of a process's streams, gathered into shared statements. */
@Injectable()
export class FeedReads {
  private readonly runs = new Batcher((keys: RunKey[]) => findRunsByKeys(this.database, keys));
  private readonly pages = new Batcher((pages: CheckpointPage[]) =>
    loadCheckpointPages(this.database.manager, pages),
  );

  constructor(private readonly database: DataSource) {}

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
}
