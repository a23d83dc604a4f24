import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Schedules1800000000050 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- member_id has no foreign key: a schedule outlives its member, to say why it stopped.
      CREATE TABLE schedules (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL REFERENCES organizations,
        user_id uuid NOT NULL REFERENCES users,
        member_id uuid NOT NULL,
        last_run_id uuid,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        next_tick_at timestamptz(3),
        due_at timestamptz(3),
        last_tick_at timestamptz(3),
        epoch integer NOT NULL DEFAULT 0,
        status text NOT NULL,
        name text NOT NULL,
        is_verified boolean NOT NULL,
        cron text NOT NULL,
        time_zone text NOT NULL,
        overlap text NOT NULL,
        agent_name text NOT NULL,
        backend text,
        last_outcome text,
        last_reason text,
        message text NOT NULL,
        context jsonb,
        CONSTRAINT status_is_known CHECK (status IN ('ACTIVE', 'PAUSED', 'STOPPED')),
        CONSTRAINT overlap_is_known CHECK (overlap IN ('SKIP', 'ALLOW')),
        CONSTRAINT outcome_is_known CHECK (last_outcome IN ('STARTED', 'SKIPPED', 'REFUSED')),
        CONSTRAINT only_active_ticks CHECK
          (num_nonnulls(next_tick_at, due_at) = CASE WHEN status = 'ACTIVE' THEN 2 ELSE 0 END)
      );

      CREATE INDEX schedules_listing ON schedules (organization_id, created_at, id);
      CREATE INDEX schedules_due ON schedules (due_at) WHERE due_at IS NOT NULL;

      ALTER TABLE runs ADD schedule_id uuid;
      CREATE INDEX runs_live_of_schedule ON runs (schedule_id)
        WHERE schedule_id IS NOT NULL AND finished_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE runs DROP schedule_id; DROP TABLE schedules');
  }
}
