import { digestOf } from '@holdpoint/core';
import { rowSet, type RunEntity } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';
import { type Checkpoint, loadCheckpoints } from '../checkpoints/checkpoint';
import { contentOf } from '../checkpoints/packing';
import { removeUnused } from '../statements/files';

const LARGEST_NUMBER = 2 ** 31 - 1;

const DIGESTS = rowSet<Checkpoint>('digests', {
  run_id: ['uuid', ({ runId }) => runId],
  number: ['integer', ({ number }) => number],
  digest: ['bytea', digestIn],
});

const BLANK_CHECKPOINTS = `
  UPDATE checkpoints c SET body = NULL, salt = NULL, digest = digests.digest
  FROM ${DIGESTS.sql} WHERE c.run_id = digests.run_id AND c.number = digests.number`;

const BLANK_RUN = `
  WITH blanked AS (
    UPDATE runs SET erased_at = $2, updated_at = now(), is_to_be_erased = false,
      context = NULL, error_message = NULL, request_digest = NULL, write_marks = NULL
    WHERE id = $1
  ),
  released AS (DELETE FROM run_files WHERE run_id = $1 RETURNING file_id)
  SELECT ARRAY(SELECT file_id FROM released) AS "fileIds"`;

/** Two turns that are erased at once would otherwise each leave the conversation to the other. */
const LOCK_CONVERSATION = 'SELECT FROM conversations WHERE id = $1 FOR NO KEY UPDATE';

const BLANK_CONVERSATION = `
  UPDATE conversations SET title = NULL, context = NULL
  WHERE id = $1
    AND NOT EXISTS (SELECT FROM runs WHERE conversation_id = $1 AND turn > 0 AND erased_at IS NULL)`;

/** Removes what a locked run said and did. Only the checkpoint numbered `spared` keeps its body. */
export async function eraseContent(
  manager: EntityManager,
  { id, conversationId, turn }: Pick<RunEntity, 'id' | 'conversationId' | 'turn'>,
  { at, spared }: { at: Date; spared?: number },
): Promise<void> {
  // The head of an altered run may stop short of its last checkpoint.
  const whole = { id, headNumber: LARGEST_NUMBER };
  const checkpoints = (await loadCheckpoints(manager, [whole]))(whole);
  const blanked = checkpoints.filter(({ number }) => number !== spared);
  await manager.query(BLANK_CHECKPOINTS, DIGESTS.parameters(blanked));
  const [{ fileIds }] = await manager.query<[{ fileIds: string[] }]>(BLANK_RUN, [id, at]);
  if (turn !== null) {
    await manager.query(LOCK_CONVERSATION, [conversationId]);
    await manager.query(BLANK_CONVERSATION, [conversationId]);
  }
  await removeUnused(manager, fileIds);
}

function digestIn(checkpoint: Checkpoint): Buffer {
  const content = contentOf(checkpoint);
  return 'json' in content ? digestOf(content) : content.digest;
}
