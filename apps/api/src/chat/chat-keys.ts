import type { RunEntity } from '@holdpoint/database';

// The ids that a page makes are kept as idempotency keys, which are each member's own.

export function toChatKey(agentName: string, chatId: string): string {
  return `chat/${agentName}/${chatId}`;
}

export function toMessageKey(conversationId: string, messageId: string): string {
  return `chat/${conversationId}/${messageId}`;
}

/** A turn that came by another route gets an id from its run. */
export function getUserMessageId({ id, conversationId, idempotencyKey }: RunEntity): string {
  const prefix = toMessageKey(conversationId, '');
  return idempotencyKey?.startsWith(prefix) ? idempotencyKey.slice(prefix.length) : `${id}-user`;
}
