import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Files1800000000040 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE file_contents (
        organization_id uuid NOT NULL REFERENCES organizations,
        sha256 text NOT NULL,
        bytes bytea NOT NULL,
        PRIMARY KEY (organization_id, sha256)
      );
      -- Images and PDFs arrive compressed, so PostgreSQL need not try again.
      ALTER TABLE file_contents ALTER bytes SET STORAGE EXTERNAL;

      CREATE TABLE files (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL,
        user_id uuid NOT NULL REFERENCES users,
        -- Null once a run has it.
        expires_at timestamptz,
        size integer NOT NULL,
        sha256 text NOT NULL,
        name text NOT NULL,
        media_type text NOT NULL,
        UNIQUE (organization_id, sha256, user_id, name),
        FOREIGN KEY (organization_id, sha256) REFERENCES file_contents
      );

      CREATE INDEX files_unattached ON files (user_id) WHERE expires_at IS NOT NULL;
      CREATE INDEX files_to_expire ON files (expires_at) WHERE expires_at IS NOT NULL;

      CREATE TABLE run_files (
        run_id uuid NOT NULL REFERENCES runs,
        file_id uuid NOT NULL REFERENCES files,
        PRIMARY KEY (run_id, file_id)
      );

      CREATE INDEX run_files_by_file ON run_files (file_id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE run_files, files, file_contents');
  }
}
