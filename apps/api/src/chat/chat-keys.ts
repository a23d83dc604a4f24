import type { RunEntity } from '@holdpoint/database';

// The ids that a page makes are kept as idempotency keys, which are each member's own.

export function chatKey(agentName: string, chatId: string): string {
  return `chat/${agentName}/${chatId}`;
}

export function messageKey(conversationId: string, messageId: string): string {
  return `chat/${conversationId}/${messageId}`;
}

/** A turn that came by another route gets an id from its run. */
export function userMessageId({ id, conversationId, idempotencyKey }: RunEntity): string {
  const prefix = messageKey(conversationId, '');
  return idempotencyKey?.startsWith(prefix) ? idempotencyKey.slice(prefix.length) : `${id}-user`;
}
