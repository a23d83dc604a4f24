import { Refusal } from '@holdpoint/core';
import { ConversationEntity } from '@holdpoint/database';
import { type Actor, ofUsableAgents } from '@holdpoint/tenancy';
import type { EntityManager } from 'typeorm';

/** Another member's conversation is refused exactly as an unknown one. */
export async function ownConversation(
  manager: EntityManager,
  actor: Actor,
  id: string,
): Promise<ConversationEntity> {
  const { organizationId, user } = actor;
  const own = await manager.findOneBy(ConversationEntity, {
    id,
    organizationId,
    userId: user.id,
    ...ofUsableAgents(actor),
  });
  if (own) return own;
  throw new Refusal('FORBIDDEN', 'Only the member who began a conversation can add to it.');
}
