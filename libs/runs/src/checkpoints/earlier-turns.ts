import { fold, inheritedTurns, type RunState, type Started } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { LessThan, type EntityManager } from 'typeorm';
import { blankState } from './blank-state';
import { loadCheckpoints } from './load-checkpoints';
import type { Notary, Unverified } from './notary';

/** The verified turns before a run, oldest first. In a fork they begin with those that it copied. */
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
  for (const [index, run] of runs.entries()) {
    const chain = notary.verify(run, checkpointsOf(run));
    if (chain.kind === 'erased') {
      states.push({ ...blankState(run), isErased: true });
      continue;
    }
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
    ? {
        kind: 'verified',
        value: states.flatMap((state) => [...inheritedTurns(state.start), state]),
      }
    : { kind: 'altered', problem: 'an earlier turn is missing or out of place' };
}
