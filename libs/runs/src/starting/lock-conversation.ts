import { ConversationEntity, RunEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { IsNull, type EntityManager } from 'typeorm';

export interface LockedConversation extends ConversationEntity {
  latest: Pick<RunEntity, 'turn' | 'status'> | null;
}

/** Whoever adds a turn or revives one takes this lock first, so at most one is ever active. */
export async function lockConversation(
  manager: EntityManager,
  { organizationId }: Actor,
  id: string,
): Promise<LockedConversation | undefined> {
  const conversation = await manager.findOne(ConversationEntity, {
    where: { id, organizationId },
    lock: { mode: 'for_no_key_update' },
  });
  if (!conversation) return undefined;
  const latest = await manager.findOne(RunEntity, {
    select: { turn: true, status: true },
    where: { conversationId: id, organizationId, parentId: IsNull() },
    order: { turn: 'DESC' },
  });
  return Object.assign(conversation, { latest });
}
