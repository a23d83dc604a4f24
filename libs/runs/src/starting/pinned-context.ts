import { canonicalJson, type JsonObject, parseContext } from '@holdpoint/core';
import type { ConversationEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import type { EntityManager } from 'typeorm';
import { isDeepStrictEqual } from 'node:util';

const SET_CONTEXT =
  'UPDATE conversations SET context = $2 WHERE id = $1 AND context IS DISTINCT FROM $2';

/** A key that the token pins replaces the request's whole value for it. */
export function withPinnedContext({ limits }: Actor, context?: JsonObject): JsonObject | undefined {
  return limits?.context ? parseContext({ ...context, ...limits.context }) : context;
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
    canonicalJson(Object.fromEntries(shared)),
  ]);
}
