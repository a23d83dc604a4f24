import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Tenancy1800000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE organizations (
        id uuid PRIMARY KEY,
        rules jsonb NOT NULL DEFAULT '[]',
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        retention_days integer,
        max_concurrent_runs integer,
        max_monthly_cost_usd double precision,
        name text NOT NULL,
        external_id text,
        CONSTRAINT external_organization_is_unique UNIQUE (external_id),
        CONSTRAINT limits_are_in_range CHECK (max_concurrent_runs >= 1 AND max_monthly_cost_usd >= 0),
        CONSTRAINT retention_is_a_day_or_more CHECK (retention_days >= 1),
        CONSTRAINT organization_name_is_unique UNIQUE (name)
      );

      CREATE TABLE users (
        id uuid PRIMARY KEY,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        is_operator boolean NOT NULL DEFAULT false,
        email text NOT NULL,
        organization_id uuid REFERENCES organizations,
        external_id text,
        CONSTRAINT external_user_is_unique UNIQUE (organization_id, external_id),
        CONSTRAINT external_user_has_an_organization CHECK ((organization_id IS NULL) = (external_id IS NULL)),
        CONSTRAINT external_user_is_no_operator CHECK (external_id IS NULL OR NOT is_operator)
      );
      CREATE UNIQUE INDEX email_is_unique ON users (email) WHERE external_id IS NULL;

      CREATE TABLE members (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL REFERENCES organizations,
        user_id uuid NOT NULL REFERENCES users,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        role text NOT NULL,
        groups text[] NOT NULL DEFAULT '{}',
        CONSTRAINT member_is_unique UNIQUE (organization_id, user_id),
        CONSTRAINT role_is_known CHECK (role IN ('OWNER', 'ADMIN', 'MEMBER', 'VIEWER'))
      );
      CREATE INDEX members_listing ON members (organization_id, created_at, id);

      CREATE TABLE tokens (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL,
        user_id uuid NOT NULL,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        expires_at timestamptz(3),
        hash bytea NOT NULL,
        name text NOT NULL,
        limits jsonb,
        CONSTRAINT member_token_expires CHECK (limits IS NULL OR expires_at IS NOT NULL),
        CONSTRAINT token_is_unique UNIQUE (hash),
        CONSTRAINT token_has_a_member FOREIGN KEY (organization_id, user_id)
          REFERENCES members (organization_id, user_id) ON DELETE CASCADE
      );
      CREATE INDEX member_tokens_expiry ON tokens (expires_at) WHERE limits IS NOT NULL;
      CREATE INDEX tokens_listing ON tokens (organization_id, user_id, created_at, id);

      CREATE TABLE past_keys (
        id text PRIMARY KEY,
        kept_at timestamptz(3) NOT NULL DEFAULT now(),
        sealed bytea NOT NULL
      );

      CREATE TABLE secrets (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL REFERENCES organizations,
        user_id uuid,
        updated_at timestamptz(3) NOT NULL DEFAULT now(),
        name text NOT NULL,
        hosts text[] NOT NULL,
        sealed bytea NOT NULL,
        CONSTRAINT secret_is_unique UNIQUE NULLS NOT DISTINCT (organization_id, name, user_id),
        CONSTRAINT secret_has_a_member FOREIGN KEY (organization_id, user_id)
          REFERENCES members (organization_id, user_id) ON DELETE CASCADE
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE secrets, past_keys, tokens, members, users, organizations');
  }
}
