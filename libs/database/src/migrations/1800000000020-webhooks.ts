import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Webhooks1800000000020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE webhooks (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL REFERENCES organizations,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        origin text NOT NULL,
        format text NOT NULL,
        events text[] NOT NULL,
        sealed_url bytea NOT NULL,
        sealed_secret bytea NOT NULL,
        CONSTRAINT format_is_known CHECK (format IN ('STANDARD', 'SLACK'))
      );

      CREATE INDEX webhooks_by_organization ON webhooks (organization_id);

      -- No foreign keys: deleting a webhook must never block or fail a run's write.
      CREATE TABLE webhook_deliveries (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        webhook_id uuid NOT NULL,
        run_id uuid NOT NULL,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        due_at timestamptz DEFAULT now(),
        checkpoint integer,
        entry integer,
        claim_count integer NOT NULL DEFAULT 0,
        is_claimed boolean NOT NULL DEFAULT false,
        event text NOT NULL,
        status text NOT NULL DEFAULT 'PENDING',
        attempts jsonb NOT NULL DEFAULT '[]',
        CONSTRAINT status_is_known CHECK (status IN ('PENDING', 'DELIVERED', 'FAILED', 'DROPPED')),
        CONSTRAINT only_pending_is_due CHECK ((status = 'PENDING') = (due_at IS NOT NULL)),
        CONSTRAINT place_is_whole CHECK (num_nulls(checkpoint, entry) IN (0, 2))
      );

      CREATE INDEX deliveries_listing ON webhook_deliveries (webhook_id, created_at, id);
      CREATE INDEX deliveries_due ON webhook_deliveries (webhook_id, due_at) WHERE due_at IS NOT NULL;
      CREATE INDEX deliveries_claimed ON webhook_deliveries (webhook_id) WHERE is_claimed;
      CREATE INDEX deliveries_to_prune ON webhook_deliveries (created_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE webhook_deliveries, webhooks');
  }
}
