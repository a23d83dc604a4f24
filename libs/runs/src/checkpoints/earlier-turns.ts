import { inheritedTurns, type RunState, type Started } from '@holdpoint/core';
import type { EntityManager } from 'typeorm';
import type { Unverified } from './notary';
import type { TurnHead, TurnReader } from './turn-reader';

const OUT_OF_PLACE: Unverified = {
  kind: 'altered',
  problem: 'an earlier turn is missing or out of place',
};

const FIND_HEADS = `
  SELECT id, organization_id AS "organizationId", created_at AS "createdAt",
    head_number AS "headNumber", head_hash AS "headHash", head_tag AS "headTag",
    erased_at IS NOT NULL AS "isErased"
  FROM runs WHERE organization_id = $1 AND conversation_id = $2 AND turn < $3 ORDER BY turn`;

/**
 * The verified turns before a run, oldest first and without the erased ones.
 * In a fork they begin with those that it copied.
 */
export async function earlierTurns(
  manager: EntityManager,
  reader: TurnReader,
  organizationId: string,
  start: Started,
): Promise<{ kind: 'verified'; value: RunState[] } | Unverified> {
  const { conversationId, turn } = start;
  if (turn === 1) return { kind: 'verified', value: inheritedTurns(start) };
  const runs = await manager.query<(TurnHead & { createdAt: Date })[]>(FIND_HEADS, [
    organizationId,
    conversationId,
    turn,
  ]);
  const chainOf = await reader.load(manager, runs);

  const states: RunState[] = [];
  let lastErasure = -Infinity;
  for (const [index, run] of runs.entries()) {
    const chain = chainOf(run);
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
    const { state } = chain;
    if (!isInPlace(state.start)) return OUT_OF_PLACE;
    // Its summary may tell of a turn that has been erased since.
    const isStale = run.createdAt.getTime() <= lastErasure;
    states.push(
      ...inheritedTurns(state.start),
      isStale ? { ...state, compaction: undefined } : state,
    );
  }
  return runs.length === turn - 1 ? { kind: 'verified', value: states } : OUT_OF_PLACE;
}
