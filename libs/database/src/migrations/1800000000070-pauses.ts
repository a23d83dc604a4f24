import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Pauses1800000000070 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Without an organization it is an operator's, for all of them. Without a name, for all agents.
      CREATE TABLE agent_pauses (
        id uuid PRIMARY KEY,
        organization_id uuid REFERENCES organizations,
        user_id uuid NOT NULL REFERENCES users,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        agent_name text,
        reason text,
        CONSTRAINT pause_is_unique UNIQUE NULLS NOT DISTINCT (organization_id, agent_name)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE agent_pauses');
  }
}
