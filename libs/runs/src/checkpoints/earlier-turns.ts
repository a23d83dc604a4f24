import { fold, inheritedTurns, type RunState, type Started } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { LessThan, type EntityManager } from 'typeorm';
import { loadCheckpoints } from './load-checkpoints';
import type { Notary, Unverified } from './notary';

const OUT_OF_PLACE: Unverified = {
  kind: 'altered',
  problem: 'an earlier turn is missing or out of place',
};

/**
 * The verified turns before a run, oldest first and without the erased ones.
 * In a fork they begin with those that it copied.
 */
export async function earlierTurns(
  manager: EntityManager,
  notary: Notary,
  organizationId: string,
  start: Started,
): Promise<{ kind: 'verified'; value: RunState[] } | Unverified> {
  const { conversationId, turn } = start;
  if (turn === 1) return { kind: 'verified', value: inheritedTurns(start) };
  const where = { organizationId, conversationId, turn: LessThan(turn) };
  const runs = await manager.find(RunEntity, { where, order: { turn: 'ASC' } });
  const checkpointsOf = await loadCheckpoints(manager, runs);

  const states: RunState[] = [];
  let lastErasure = -Infinity;
  for (const [index, run] of runs.entries()) {
    const chain = notary.verify(run, checkpointsOf(run));
    if (chain.kind === 'altered' || chain.kind === 'unreadable') {
      return { kind: chain.kind, problem: `in turn ${index + 1}, ${chain.problem}` };
    }
    const isInPlace = (place: Pick<Started, 'conversationId' | 'turn'>) =>
      place.conversationId === conversationId && place.turn === index + 1;
    if (chain.kind === 'erased') {
      if (!isInPlace(chain.erasure)) return OUT_OF_PLACE;
      lastErasure = Math.max(lastErasure, chain.erasure.at);
      continue;
    }
    const state = fold(chain.entries);
    if (!isInPlace(state.start)) return OUT_OF_PLACE;
    // Its summary may tell of a turn that has been erased since.
    if (run.createdAt.getTime() <= lastErasure) state.compaction = undefined;
    states.push(...inheritedTurns(state.start), state);
  }
  return runs.length === turn - 1 ? { kind: 'verified', value: states } : OUT_OF_PLACE;
}
