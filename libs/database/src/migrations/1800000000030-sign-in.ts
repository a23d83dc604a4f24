import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SignIn1800000000030 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE users
        ADD password_salt uuid NOT NULL DEFAULT gen_random_uuid(),
        ADD password_hash text;

      ALTER TABLE members ADD password_hash text;

      ALTER TABLE tokens
        ADD is_verified boolean NOT NULL DEFAULT true,
        ADD signed_in_by text,
        ADD member_ids uuid[] NOT NULL DEFAULT '{}',
        ADD CONSTRAINT sign_in_is_known CHECK (signed_in_by IN ('link', 'password', 'provider')),
        ADD CONSTRAINT session_expires CHECK (signed_in_by IS NULL OR expires_at IS NOT NULL);
      CREATE INDEX sessions_of_user ON tokens (user_id) WHERE signed_in_by IS NOT NULL;
      CREATE INDEX members_of_user ON members (user_id);

      CREATE TABLE sign_in_links (
        hash bytea PRIMARY KEY,
        member_id uuid NOT NULL REFERENCES members ON DELETE CASCADE,
        expires_at timestamptz(3) NOT NULL
      );

      CREATE TABLE sign_in_attempts (
        subject bytea PRIMARY KEY,
        expires_at timestamptz(3) NOT NULL,
        count integer NOT NULL
      );
      CREATE INDEX sign_in_attempts_expiry ON sign_in_attempts (expires_at);

      CREATE TABLE invitations (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL,
        inviter_id uuid NOT NULL,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        expires_at timestamptz(3) NOT NULL,
        email text NOT NULL,
        role text NOT NULL,
        groups text[] NOT NULL,
        hash bytea NOT NULL,
        CONSTRAINT invitation_is_unique UNIQUE (email, organization_id),
        CONSTRAINT invitation_secret_is_unique UNIQUE (hash),
        CONSTRAINT invited_role_is_known CHECK (role IN ('OWNER', 'ADMIN', 'MEMBER', 'VIEWER')),
        CONSTRAINT invitation_has_an_inviter FOREIGN KEY (organization_id, inviter_id)
          REFERENCES members (organization_id, user_id) ON DELETE CASCADE
      );
      CREATE INDEX invitations_listing ON invitations (organization_id, created_at, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE invitations, sign_in_attempts, sign_in_links;
      DROP INDEX members_of_user;
      DELETE FROM tokens WHERE signed_in_by IS NOT NULL OR NOT is_verified;
      ALTER TABLE tokens DROP is_verified, DROP signed_in_by, DROP member_ids;
      ALTER TABLE members DROP password_hash;
      ALTER TABLE users DROP password_salt, DROP password_hash;
    `);
  }
}
