import { LIMITS, Refusal, type RunStatus } from '@holdpoint/core';
import { LOCK_HOLDER_TIMEOUT } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import type { EntityManager } from 'typeorm';
import { lockConversation } from './lock-conversation';

export interface Place {
  conversationId: string;
  turn: number;
  isWaiting?: boolean;
}

export type WhenBusy = 'refuse' | 'wait';

const FIND_ACTIVE = `
  SELECT id, status, (
    SELECT count(*)::integer FROM runs WHERE conversation_id = $1 AND is_waiting AND finished_at IS NULL
  ) AS waiting
  FROM runs
  WHERE conversation_id = $1 AND finished_at IS NULL AND parent_id IS NULL AND NOT is_waiting`;

const FOLLOW = `
  WITH followed AS (
    UPDATE runs SET is_followed = true
    WHERE id = $1 AND finished_at IS NULL AND ${LOCK_HOLDER_TIMEOUT} IS NOT NULL
    RETURNING id
  )
  SELECT FROM followed`;

/**
 * The place of a conversation's next turn, kept until the transaction ends. Behind an active run
 * it also holds that run's lock, so the run cannot finish without seeing the message.
 */
export async function nextPlace(
  manager: EntityManager,
  actor: Actor,
  conversationId: string,
  whenBusy: WhenBusy,
): Promise<Place> {
  const conversation = await lockConversation(manager, actor, conversationId);
  const place = { conversationId, turn: (conversation?.latest?.turn ?? 0) + 1 };
  // The active run may finish between the two statements, and another then takes its place.
  for (;;) {
    const [active] = await manager.query<{ id: string; status: RunStatus; waiting: number }[]>(
      FIND_ACTIVE,
      [conversationId],
    );
    if (!active) return place;
    if (whenBusy === 'refuse') {
      throw new Refusal('CONFLICT', `That conversation has an unfinished run (${active.status}).`);
    }
    if (active.waiting >= LIMITS.waitingMessages) {
      const limit = `${LIMITS.waitingMessages} waiting messages`;
      throw new Refusal('INVALID', `The conversation is at its limit of ${limit}.`);
    }
    const followed = await manager.query<unknown[]>(FOLLOW, [active.id]);
    if (followed.length > 0) return { ...place, isWaiting: true };
  }
}
