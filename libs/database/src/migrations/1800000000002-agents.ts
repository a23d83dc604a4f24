import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Agents1800000000002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE agent_versions (
        version text PRIMARY KEY,
        sealed bytea NOT NULL,
        created_at timestamptz(3) NOT NULL DEFAULT now()
      );

      CREATE TABLE agents (
        id uuid PRIMARY KEY,
        organization_id uuid REFERENCES organizations,
        name text NOT NULL,
        version text NOT NULL REFERENCES agent_versions,
        CONSTRAINT agents_name_is_unique UNIQUE NULLS NOT DISTINCT (organization_id, name)
      );

      CREATE TABLE agent_history (
        agent_id uuid REFERENCES agents ON DELETE CASCADE,
        version text REFERENCES agent_versions,
        published_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        PRIMARY KEY (agent_id, version)
      );

      CREATE TABLE backends (
        is_only boolean PRIMARY KEY DEFAULT true,
        sealed bytea NOT NULL,
        CONSTRAINT backends_are_one_row CHECK (is_only)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE backends, agent_history, agents, agent_versions');
  }
}
