import { fold, type RunState } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, LessThan } from 'typeorm';
import { loadCheckpoints } from '../checkpoints/load-checkpoints';
import { Notary, type Unverified } from '../checkpoints/notary';
import type { Claim } from './claims';
import { persist } from './persist';

type History<T> = { kind: 'verified'; value: T } | Unverified;

/** Verifies everything that a claimed run will act on: its own chain, and its conversation's. */
@Injectable()
export class Histories {
  constructor(
    private readonly database: DataSource,
    private readonly notary: Notary,
  ) {}

  async own(claim: Claim): Promise<History<RunState>> {
    let { checkpoints } = claim;
    // A claim that waited for a lock sees the run's newest row, but not its newest checkpoints.
    if ((checkpoints.at(-1)?.number ?? 0) < claim.headNumber) {
      checkpoints = (await persist(() => loadCheckpoints(this.database.manager, [claim])))(claim);
    }
    const chain = this.notary.verify(claim, checkpoints);
    return chain.kind === 'verified' ? { kind: 'verified', value: fold(chain.entries) } : chain;
  }

  async earlier({ organizationId }: Claim, { start }: RunState): Promise<History<RunState[]>> {
    const { conversationId, turn } = start;
    if (turn === 1) return { kind: 'verified', value: [] };
    const { manager } = this.database;
    const where = { organizationId, conversationId, turn: LessThan(turn) };
    const runs = await persist(() => manager.find(RunEntity, { where, order: { turn: 'ASC' } }));
    const checkpointsOf = await persist(() => loadCheckpoints(manager, runs));

    const states: RunState[] = [];
    for (const [index, run] of runs.entries()) {
      const chain = this.notary.verify(run, checkpointsOf(run));
      if (chain.kind !== 'verified') {
        return { kind: chain.kind, problem: `in turn ${index + 1}, ${chain.problem}` };
      }
      states.push(fold(chain.entries));
    }
    const isInOrder = states.every(
      (state, index) =>
        state.start.conversationId === conversationId && state.start.turn === index + 1,
    );
    return isInOrder && states.length === turn - 1
      ? { kind: 'verified', value: states }
      : { kind: 'altered', problem: 'an earlier turn is missing or out of place' };
  }
}
