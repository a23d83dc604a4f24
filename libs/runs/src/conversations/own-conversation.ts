import { Refusal } from '@holdpoint/core';
import { ConversationEntity } from '@holdpoint/database';
import { type Actor, ownTurnsWithinReach } from '@holdpoint/tenancy';
import type { EntityManager } from 'typeorm';

/** Another member's conversation, or one beyond the token's limits, is refused exactly as an unknown one. */
export async function ownConversation(
  manager: EntityManager,
  actor: Actor,
  id: string,
): Promise<ConversationEntity> {
  const own = await manager.findOneBy(ConversationEntity, { ...ownTurnsWithinReach(actor), id });
  if (own) return own;
  const limits = actor.limits ? ', with a token that reaches all its turns' : '';
  throw new Refusal(
    'FORBIDDEN',
    `Only the member who began a conversation can add to it${limits}.`,
  );
}
