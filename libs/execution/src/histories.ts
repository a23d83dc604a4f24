import { fold, type RunState } from '@holdpoint/core';
import { retryWhileDatabaseIsDown } from '@holdpoint/database';
import { CheckpointChain, earlierTurns, TurnReader, type Unverified } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Claim } from './claims';

type History<T> = { kind: 'verified'; value: T } | Unverified;

/** Verifies everything that a claimed run will act on: its own chain, and its conversation's. */
@Injectable()
export class Histories {
  readonly turns: TurnReader;

  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
  ) {
    this.turns = TurnReader.keeping(chain);
  }

  async own(claim: Claim): Promise<History<RunState>> {
    // A claim that waited for a lock sees the run's newest row, but not its newest checkpoints.
    const record =
      (claim.checkpoints.at(-1)?.number ?? 0) < claim.headNumber
        ? await retryWhileDatabaseIsDown(() => this.chain.load(this.database.manager, claim))
        : this.chain.verify(claim, claim.checkpoints);
    // Only an edit of its row can have made an erased run due.
    if (record.kind === 'erased') return { kind: 'altered', problem: record.problem };
    return record.kind === 'verified' ? { kind: 'verified', value: fold(record.entries) } : record;
  }

  earlier({ organizationId }: Claim, { start }: RunState): Promise<History<RunState[]>> {
    return retryWhileDatabaseIsDown(() =>
      earlierTurns(this.database.manager, this.turns, organizationId, start),
    );
  }
}
