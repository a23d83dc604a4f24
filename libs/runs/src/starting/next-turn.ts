import { toCanonicalJson, type JsonObject, LIMITS, Refusal } from '@holdpoint/core';
import { ConversationEntity } from '@holdpoint/database';
import { findActiveTurn, findLastTurn, markFollowed } from '@holdpoint/run-store';
import type { Actor } from '@holdpoint/tenancy';
import { isDeepStrictEqual } from 'node:util';
import type { EntityManager } from 'typeorm';

export interface TurnPosition {
  conversationId: string;
  turn: number;
  isWaiting?: boolean;
}

export type WhenBusy = 'refuse' | 'wait';

const SET_CONTEXT =
  'UPDATE conversations SET context = $2 WHERE id = $1 AND context IS DISTINCT FROM $2';

/**
 * The place of a conversation's next turn, kept until the transaction ends. Behind an active run
 * it also holds that run's lock, so the run cannot finish without seeing the message.
 */
export async function reserveNextTurn(
  manager: EntityManager,
  actor: Actor,
  conversationId: string,
  whenBusy: WhenBusy,
): Promise<TurnPosition> {
  const conversation = await lockConversation(manager, actor, conversationId);
  const place = { conversationId, turn: (conversation?.lastTurn ?? 0) + 1 };
  // The active run may finish between the two statements, and another then takes its place.
  for (;;) {
    const active = await findActiveTurn(manager, conversationId);
    if (!active) return place;
    if (whenBusy === 'refuse') {
      throw new Refusal('CONFLICT', `That conversation has an unfinished run (${active.status}).`);
    }
    if (active.waiting >= LIMITS.waitingMessages) {
      const limit = `${LIMITS.waitingMessages} waiting messages`;
      throw new Refusal('INVALID', `The conversation is at its limit of ${limit}.`);
    }
    if (await markFollowed(manager, active.id)) return { ...place, isWaiting: true };
  }
}

/** Whoever adds a turn or revives one takes this lock first, so at most one is ever active. */
export async function lockConversation(
  manager: EntityManager,
  { organizationId }: Actor,
  id: string,
  onLocked?: 'skip_locked',
): Promise<{ lastTurn: number } | undefined> {
  const conversation = await manager.findOne(ConversationEntity, {
    select: { id: true },
    where: { id, organizationId },
    lock: { mode: 'for_no_key_update', onLocked },
  });
  if (!conversation) return undefined;
  const last = await findLastTurn(manager, { conversationId: id, organizationId });
  return { lastTurn: last?.turn ?? 0 };
}

/**
 * A new turn's model reads the `history` that it continues or was forked from. Its conversation
 * therefore keeps only the values that both have, which hides it from tokens that pin any other.
 */
export async function narrowConversation(
  manager: EntityManager,
  turn: { conversationId: string; context: JsonObject | null },
  history: Pick<ConversationEntity, 'context'>,
): Promise<void> {
  if (isDeepStrictEqual(turn.context ?? {}, history.context)) return;
  const shared = Object.entries(turn.context ?? {}).filter(
    ([key, value]) => history.context === null || isDeepStrictEqual(history.context[key], value),
  );
  await manager.query(SET_CONTEXT, [
    turn.conversationId,
    toCanonicalJson(Object.fromEntries(shared)),
  ]);
}
