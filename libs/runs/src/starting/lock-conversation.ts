import { ConversationEntity, RunEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { IsNull, type EntityManager } from 'typeorm';

interface LockedConversation extends Pick<ConversationEntity, 'id'> {
  latest: Pick<RunEntity, 'turn'> | null;
}

/** Whoever adds a turn or revives one takes this lock first, so at most one is ever active. */
export async function lockConversation(
  manager: EntityManager,
  { organizationId }: Actor,
  id: string,
  onLocked?: 'skip_locked',
): Promise<LockedConversation | undefined> {
  const conversation = await manager.findOne(ConversationEntity, {
    select: { id: true },
    where: { id, organizationId },
    lock: { mode: 'for_no_key_update', onLocked },
  });
  if (!conversation) return undefined;
  const latest = await manager.findOne(RunEntity, {
    select: { turn: true },
    where: { conversationId: id, organizationId, parentId: IsNull() },
    order: { turn: 'DESC' },
  });
  return Object.assign(conversation, { latest });
}
