import { type ChainOwner, type Entry, fold, type RunState } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, IsNull } from 'typeorm';
import { CheckpointChain, type ErasedChain, type Unverified } from './checkpoint-chain';
import { entriesIn } from './packing';

type Announced = { kind: 'verified'; entry: Entry; state: RunState } | ErasedChain | Unverified;

/** Reads back what a delivery refers to. It serves no request. */
@Injectable()
export class AnnouncedEntries {
  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
  ) {}

  /** Null once the run's content is gone. */
  findRun({ id, organizationId }: ChainOwner): Promise<RunEntity | null> {
    return this.database.manager.findOneBy(RunEntity, { id, organizationId, erasedAt: IsNull() });
  }

  /** An entry, and the state just after it. Verified, because a webhook signs what it tells. */
  async read(run: RunEntity, place: { checkpoint: number; entry: number }): Promise<Announced> {
    const record = await this.chain.load(this.database.manager, run);
    if (record.kind !== 'verified') return record;
    const fromThere = entriesIn(record.checkpoints.slice(place.checkpoint - 1));
    const index = record.entries.length - fromThere.length + place.entry;
    const entry = record.entries[index];
    if (!entry) return { kind: 'altered', problem: `checkpoint ${place.checkpoint} is missing` };
    return { kind: 'verified', entry, state: fold(record.entries.slice(0, index + 1)) };
  }
}
