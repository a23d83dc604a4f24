import { fold, type RunState } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource, LessThan } from 'typeorm';
import type { Checkpoint } from '../checkpoints/checkpoint';
import { loadCheckpoints } from '../checkpoints/load-checkpoints';
import { Notary, type RunHead, type Unverified } from '../checkpoints/notary';

export type History = { kind: 'verified'; state: RunState; earlier: RunState[] } | Unverified;

/** Verifies everything that a claimed run will act on: its own chain, and its conversation's. */
@Injectable()
export class Histories {
  constructor(
    private readonly database: DataSource,
    private readonly notary: Notary,
  ) {}

  async of(run: RunHead, read: Checkpoint[]): Promise<History> {
    // A claim that waited for a lock sees the run's newest row, but not its newest checkpoints.
    const isWhole = (read.at(-1)?.number ?? 0) >= run.headNumber;
    const checkpoints = isWhole ? read : (await loadCheckpoints(this.database.manager, [run]))(run);
    const chain = this.notary.verify(run, checkpoints);
    if (chain.kind !== 'verified') return chain;
    const state = fold(chain.entries);
    const earlier = await this.earlierTurns(run, state);
    return Array.isArray(earlier) ? { kind: 'verified', state, earlier } : earlier;
  }

  private async earlierTurns(
    { organizationId }: RunHead,
    { start: { conversationId, turn } }: RunState,
  ): Promise<RunState[] | Unverified> {
    if (turn === 1) return [];
    const runs = await this.database.manager.find(RunEntity, {
      where: { organizationId, conversationId, turn: LessThan(turn) },
      order: { turn: 'ASC' },
    });
    const checkpointsOf = await loadCheckpoints(this.database.manager, runs);
    const states: RunState[] = [];
    for (const run of runs) {
      const chain = this.notary.verify(run, checkpointsOf(run));
      if (chain.kind !== 'verified') {
        return { kind: chain.kind, problem: `in turn ${run.turn}, ${chain.problem}` };
      }
      states.push(fold(chain.entries));
    }
    const isInOrder = states.every(
      ({ start }, index) => start.conversationId === conversationId && start.turn === index + 1,
    );
    return isInOrder && states.length === turn - 1
      ? states
      : { kind: 'altered', problem: 'an earlier turn is missing or out of place' };
  }
}
