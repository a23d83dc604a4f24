import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Audit1800000000010 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE audit_changes (
        organization_id uuid NOT NULL REFERENCES organizations,
        number integer NOT NULL,
        recorded_at timestamptz(3) NOT NULL,
        hash bytea NOT NULL,
        key_id text,
        signature bytea,
        body text NOT NULL,
        PRIMARY KEY (organization_id, number),
        CONSTRAINT changes_are_numbered_from_one CHECK (number >= 1),
        CONSTRAINT change_signature_is_whole CHECK (num_nulls(key_id, signature) IN (0, 2))
      );

      CREATE FUNCTION refuse_rewriting_changes() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE 'audit_changes is append-only'; END $$;
      CREATE TRIGGER changes_are_append_only BEFORE UPDATE OR DELETE ON audit_changes
        FOR EACH ROW EXECUTE FUNCTION refuse_rewriting_changes();
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE audit_changes; DROP FUNCTION refuse_rewriting_changes');
  }
}
