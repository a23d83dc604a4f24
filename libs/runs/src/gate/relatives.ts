import type { Relative } from '@holdpoint/core';
import { prepared, type RunEntity } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';
import type { TurnHead, TurnReader } from '../checkpoints/turn-reader';

const LOCK_FAMILY = prepared<{ rootId: string }>(`
  SELECT root_id AS "rootId", pg_advisory_xact_lock(hashtextextended('forks ' || root_id, 0))
  FROM (SELECT coalesce(fork_root_id, id) AS root_id FROM conversations WHERE id = $1) family`);

/** A run with one checkpoint has made no call, unless it is a fork and has copied some. */
const FIND_RELATIVES = prepared<TurnHead>(`
  SELECT r.id, r.organization_id AS "organizationId", head_number AS "headNumber",
    head_hash AS "headHash", head_tag AS "headTag", false AS "isErased"
  FROM conversations c JOIN runs r ON r.conversation_id = c.id
  WHERE (c.id = $1 OR c.fork_root_id = $1) AND r.id <> $2 AND r.erased_at IS NULL
    AND (head_number > 1 OR forked_from IS NOT NULL)
    AND (write_marks IS NULL OR write_marks && $3::text[])
  ORDER BY r.created_at, r.id`);

/**
 * The other runs of a conversation, its sub-agents and its forks that may have made one of these
 * calls. None of them can commit an attempt at a write until this transaction has ended.
 */
export async function lockRelatives(
  manager: EntityManager,
  reader: TurnReader,
  run: Pick<RunEntity, 'id' | 'conversationId'>,
  marks: string[],
): Promise<Relative[]> {
  const [family] = await LOCK_FAMILY(manager, [run.conversationId]);
  const heads = await FIND_RELATIVES(manager, [family?.rootId, run.id, marks]);
  const chainOf = await reader.load(manager, heads);
  return heads.flatMap((head): Relative | [] => {
    const chain = chainOf(head);
    if (chain.kind === 'erased') return [];
    return { id: head.id, state: chain.kind === 'verified' ? chain.state : undefined };
  });
}
