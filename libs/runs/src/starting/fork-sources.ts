import { fold, Refusal, type RunState } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ErasedRecord, UnverifiedRecord } from '../changing/locked-run';
import { earlierTurns } from '../checkpoints/earlier-turns';
import { loadCheckpoints } from '../checkpoints/load-checkpoints';
import { Notary } from '../checkpoints/notary';

/** Reads what a fork copies. It is verified first, or a fork would vouch for altered history. */
@Injectable()
export class ForkSources {
  constructor(
    private readonly database: DataSource,
    private readonly notary: Notary,
  ) {}

  async read(
    { organizationId, user }: Actor,
    id: string,
  ): Promise<{ runId: string; state: RunState; earlier: RunState[] }> {
    const { manager } = this.database;
    const run = await manager.findOneBy(RunEntity, { id, organizationId, userId: user.id });
    if (!run) {
      throw new Refusal(
        'FORBIDDEN',
        'No run of yours has this id. You can fork only a run that you started.',
      );
    }
    if (run.parentId !== null) {
      throw new Refusal('INVALID', "A sub-agent's run cannot be forked. Fork its parent.");
    }
    if (run.isWaiting)
      throw new Refusal('INVALID', 'A run whose turn has not come cannot be forked.');

    const own = this.notary.verify(run, (await loadCheckpoints(manager, [run]))(run));
    if (own.kind === 'erased') throw new ErasedRecord();
    if (own.kind !== 'verified') throw new UnverifiedRecord(id, own);
    const state = fold(own.entries);
    const earlier = await earlierTurns(manager, this.notary, organizationId, state.start);
    if (earlier.kind !== 'verified') throw new UnverifiedRecord(id, earlier);
    return { runId: run.id, state, earlier: earlier.value };
  }
}
