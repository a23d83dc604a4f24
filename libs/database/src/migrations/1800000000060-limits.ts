import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Limits1800000000060 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Commits only add rows here, so none waits for another. The sweep moves them to the totals.
      CREATE TABLE new_spend (
        organization_id uuid NOT NULL,
        month date NOT NULL,
        cost_usd numeric NOT NULL
      );
      CREATE INDEX new_spend_by_organization ON new_spend (organization_id);

      CREATE TABLE monthly_spend (
        organization_id uuid NOT NULL REFERENCES organizations,
        month date NOT NULL,
        cost_usd numeric NOT NULL,
        PRIMARY KEY (organization_id, month)
      );

      CREATE INDEX organizations_with_monthly_limit ON organizations (id)
        WHERE max_monthly_cost_usd IS NOT NULL;
      CREATE INDEX runs_at_monthly_limit ON runs (organization_id, created_at)
        WHERE suspension = 'MONTHLY_LIMIT';

      CREATE TABLE backend_pauses (
        account text PRIMARY KEY,
        ends_at timestamptz NOT NULL,
        strikes integer NOT NULL DEFAULT 0,
        admitted integer NOT NULL DEFAULT 0,
        deferred integer NOT NULL DEFAULT 0
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE backend_pauses, monthly_spend, new_spend;
      DROP INDEX runs_at_monthly_limit, organizations_with_monthly_limit;
    `);
  }
}
