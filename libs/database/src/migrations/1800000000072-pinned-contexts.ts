import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PinnedContexts1800000000072 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Digests of the contexts that were pinned by the tokens that uploaded it.
      ALTER TABLE files ADD pins text[] NOT NULL DEFAULT '{}';

      -- The values that all its turns share, and those that it copied. Null once they are all erased.
      ALTER TABLE conversations ADD context jsonb DEFAULT '{}';

      WITH RECURSIVE lineage (id, source_id) AS (
        SELECT DISTINCT conversation_id, conversation_id FROM runs WHERE context IS NOT NULL
        UNION
        SELECT lineage.id, source.conversation_id FROM lineage
        JOIN runs fork ON fork.conversation_id = lineage.source_id AND fork.turn = 1
        JOIN runs source ON source.id = fork.forked_from
      ),
      turns AS (
        SELECT lineage.id, runs.context, count(*) OVER (PARTITION BY lineage.id) AS total
        FROM lineage JOIN runs ON runs.conversation_id = lineage.source_id
        WHERE runs.turn IS NOT NULL AND runs.erased_at IS NULL
      ),
      shared AS (
        SELECT id, key, value FROM turns, jsonb_each(context)
        GROUP BY id, key, value, total HAVING count(*) = total
      )
      UPDATE conversations SET context = known.context
      FROM (SELECT id, jsonb_object_agg(key, value) AS context FROM shared GROUP BY id) known
      WHERE conversations.id = known.id;

      UPDATE conversations SET context = NULL WHERE id IN (
        SELECT conversation_id FROM runs WHERE turn IS NOT NULL
        GROUP BY conversation_id HAVING every(erased_at IS NOT NULL));
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE files DROP pins; ALTER TABLE conversations DROP context');
  }
}
