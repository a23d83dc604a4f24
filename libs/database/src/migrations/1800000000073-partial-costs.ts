import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PartialCosts1800000000073 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE new_spend ADD is_partial boolean NOT NULL DEFAULT false;
      ALTER TABLE monthly_spend ADD is_partial boolean NOT NULL DEFAULT false;

      -- A run that used tokens of its own, and cost only what its sub-agents did, had no price.
      UPDATE runs SET cost_usd = NULL
      FROM (
        SELECT parent_id, sum(input_tokens) AS input_tokens, sum(cost_usd) AS cost_usd
        FROM runs WHERE parent_id IS NOT NULL GROUP BY 1
      ) below
      WHERE runs.id = below.parent_id AND runs.input_tokens > below.input_tokens
        AND abs(runs.cost_usd - below.cost_usd) < below.cost_usd / 1e12;

      INSERT INTO new_spend (organization_id, month, cost_usd, is_partial)
      SELECT DISTINCT organization_id, date_trunc('month', updated_at AT TIME ZONE 'UTC')::date, 0, true
      FROM runs WHERE cost_usd IS NULL AND input_tokens > 0;

      -- The cost of a run above an unpriced sub-agent is only a part of what it cost.
      WITH RECURSIVE above (id) AS (
        SELECT parent_id FROM runs WHERE cost_usd IS NULL AND input_tokens > 0 AND parent_id IS NOT NULL
        UNION
        SELECT parent_id FROM runs JOIN above USING (id)
      )
      UPDATE runs SET cost_usd = NULL WHERE id IN (TABLE above) AND cost_usd IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE new_spend DROP is_partial;
      ALTER TABLE monthly_spend DROP is_partial;
    `);
  }
}
