import { Refusal } from '@holdpoint/core';
import { ConversationEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import type { EntityManager } from 'typeorm';

/** Another member's conversation is refused exactly as an unknown one. */
export async function ownConversation(
  manager: EntityManager,
  { organizationId, user }: Actor,
  id: string,
): Promise<ConversationEntity> {
  const own = await manager.findOneBy(ConversationEntity, { id, organizationId, userId: user.id });
  if (own) return own;
  throw new Refusal('FORBIDDEN', 'Only the member who began a conversation can add to it.');
}
