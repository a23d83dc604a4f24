import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Runs1800000000003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE conversations (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL REFERENCES organizations,
        user_id uuid NOT NULL REFERENCES users,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        edited_at timestamptz(3),
        agent_name text NOT NULL,
        title text,
        runner_id text,
        idempotency_key text
      );

      CREATE INDEX conversations_listing ON conversations (organization_id, created_at, id);
      CREATE INDEX conversations_of_member ON conversations (organization_id, user_id, created_at);
      CREATE INDEX conversations_of_agent ON conversations (organization_id, agent_name, created_at);
      CREATE UNIQUE INDEX conversations_idempotency
        ON conversations (organization_id, user_id, idempotency_key)
        WHERE idempotency_key IS NOT NULL;

      CREATE TABLE runs (
        id uuid PRIMARY KEY,
        organization_id uuid NOT NULL,
        user_id uuid NOT NULL,
        conversation_id uuid NOT NULL REFERENCES conversations,
        parent_id uuid REFERENCES runs,
        root_id uuid,
        forked_from uuid,
        worker_id uuid,
        created_at timestamptz(3) NOT NULL DEFAULT now(),
        updated_at timestamptz NOT NULL DEFAULT now(),
        -- An index on updated_at itself would make each step of a run write to every index.
        resting_since timestamptz
          GENERATED ALWAYS AS (CASE WHEN status <> 'RUNNING' THEN updated_at END) STORED,
        started_at timestamptz(3),
        finished_at timestamptz(3),
        erased_at timestamptz(3),
        due_at timestamptz,
        expires_at timestamptz,
        input_tokens double precision NOT NULL DEFAULT 0,
        output_tokens double precision NOT NULL DEFAULT 0,
        cost_usd double precision,
        turn integer,
        step_count integer NOT NULL DEFAULT 0,
        head_number integer NOT NULL,
        epoch integer NOT NULL DEFAULT 0,
        crash_count integer NOT NULL DEFAULT 0,
        last_try_epoch integer,
        open_holds integer,
        calls_in_doubt integer,
        is_waiting boolean NOT NULL DEFAULT false,
        is_followed boolean NOT NULL DEFAULT false,
        is_to_be_erased boolean NOT NULL DEFAULT false,
        status text NOT NULL,
        agent_name text NOT NULL,
        root_agent_name text,
        agent_version text NOT NULL,
        backend text,
        model text NOT NULL,
        parent_call_id text,
        suspension text,
        head_hash bytea NOT NULL,
        head_tag bytea NOT NULL,
        error_code text,
        error_message text,
        idempotency_key text,
        traceparent text,
        request_digest bytea,
        context jsonb,
        sub_agents jsonb,
        named text[],
        awaiting jsonb,
        hold_waits_ms jsonb,
        CONSTRAINT status_is_known CHECK (status IN
          ('PENDING', 'RUNNING', 'SUSPENDED', 'AWAITING_APPROVAL', 'COMPLETED', 'FAILED', 'CANCELLED')),
        CONSTRAINT only_running_has_a_worker CHECK ((status = 'RUNNING') = (worker_id IS NOT NULL)),
        CONSTRAINT only_pending_is_due CHECK
          ((status = 'PENDING' AND NOT is_waiting) = (due_at IS NOT NULL)),
        CONSTRAINT waiting_never_ran CHECK
          (NOT is_waiting OR (status IN ('PENDING', 'CANCELLED') AND started_at IS NULL)),
        CONSTRAINT only_finished_has_an_end CHECK
          ((status IN ('COMPLETED', 'FAILED', 'CANCELLED')) = (finished_at IS NOT NULL)),
        CONSTRAINT only_finished_is_erased CHECK (erased_at IS NULL OR finished_at IS NOT NULL),
        CONSTRAINT only_suspended_has_a_reason CHECK ((status = 'SUSPENDED') = (suspension IS NOT NULL)),
        CONSTRAINT is_a_turn_or_a_child CHECK
          (num_nonnulls(parent_id, root_id, parent_call_id) = CASE WHEN turn IS NULL THEN 3 ELSE 0 END),
        CONSTRAINT only_waiting_has_open_holds CHECK
          (status = 'AWAITING_APPROVAL' OR num_nonnulls(awaiting, expires_at) = 0),
        CONSTRAINT only_failed_has_an_error CHECK ((status = 'FAILED') = (error_code IS NOT NULL))
      ) WITH (fillfactor = 85);

      CREATE UNIQUE INDEX runs_turn ON runs (conversation_id, turn);
      CREATE UNIQUE INDEX runs_one_active ON runs (conversation_id)
        WHERE finished_at IS NULL AND parent_id IS NULL AND NOT is_waiting;
      CREATE INDEX runs_waiting ON runs (conversation_id, turn)
        WHERE finished_at IS NULL AND is_waiting;
      CREATE INDEX runs_forks ON runs (forked_from) WHERE forked_from IS NOT NULL;
      CREATE UNIQUE INDEX runs_one_child ON runs (parent_id, parent_call_id)
        WHERE parent_id IS NOT NULL;
      CREATE UNIQUE INDEX runs_idempotency ON runs (organization_id, user_id, idempotency_key)
        WHERE idempotency_key IS NOT NULL;
      CREATE INDEX runs_listing ON runs (organization_id, created_at, id);
      CREATE INDEX runs_by_status ON runs (organization_id, status, created_at, id)
        WHERE status <> 'COMPLETED';
      CREATE INDEX runs_of_member ON runs (organization_id, user_id, created_at);
      CREATE INDEX runs_of_agent ON runs (organization_id, agent_name, created_at);
      CREATE INDEX runs_resting ON runs (organization_id, resting_since)
        WHERE resting_since IS NOT NULL;
      -- With fastupdate, each search would also read a list of up to 4 MB of recent entries.
      CREATE INDEX runs_by_context ON runs USING gin (context jsonb_path_ops)
        WITH (fastupdate = off) WHERE context IS NOT NULL;
      CREATE INDEX runs_by_named ON runs USING gin (named)
        WITH (fastupdate = off) WHERE named IS NOT NULL;
      CREATE INDEX runs_by_awaited ON runs USING gin (awaiting jsonb_path_ops)
        WITH (fastupdate = off) WHERE awaiting IS NOT NULL;
      CREATE INDEX runs_due ON runs (organization_id, due_at) WHERE due_at IS NOT NULL;
      CREATE INDEX runs_lacking ON runs (agent_version, backend, organization_id, user_id)
        WHERE suspension IN ('MISSING_TOOLS', 'MISSING_SECRETS');
      CREATE INDEX runs_holding ON runs (open_holds, calls_in_doubt) WHERE open_holds IS NOT NULL;
      CREATE INDEX runs_to_expire ON runs (expires_at) WHERE expires_at IS NOT NULL;
      CREATE INDEX runs_to_erase ON runs (organization_id, finished_at, id)
        WHERE finished_at IS NOT NULL AND erased_at IS NULL AND parent_id IS NULL;
      CREATE INDEX runs_marked ON runs (finished_at) WHERE is_to_be_erased;
      CREATE INDEX runs_live_children ON runs (root_id)
        WHERE root_id IS NOT NULL AND finished_at IS NULL;
      CREATE INDEX runs_running ON runs (worker_id) WHERE worker_id IS NOT NULL;

      CREATE FUNCTION free_slots(organization uuid, max_runs integer) RETURNS integer
      LANGUAGE plpgsql STABLE AS $$
      BEGIN
        RETURN (
          SELECT greatest(max_runs - count(*), 0) FROM runs
          WHERE organization_id = organization AND status = 'RUNNING'
        );
      END $$;

      -- Each statement of a volatile function sees what has been committed by then, so the count
      -- after the lock includes the claim of the lock's last holder. A worker that freezes while
      -- its claim is being answered keeps the lock, and must hold up no other organization.
      CREATE FUNCTION lock_free_slots(organization uuid, max_runs integer) RETURNS integer
      LANGUAGE plpgsql VOLATILE SET lock_timeout = '200ms' AS $$
      BEGIN
        IF free_slots(organization, max_runs) = 0 THEN RETURN 0; END IF;
        PERFORM pg_advisory_xact_lock(hashtextextended('slots ' || organization, 0));
        RETURN free_slots(organization, max_runs);
      EXCEPTION WHEN lock_not_available THEN RETURN 0;
      END $$;

      CREATE TABLE interrupts (
        conversation_id uuid NOT NULL REFERENCES conversations ON DELETE CASCADE,
        user_id uuid NOT NULL,
        idempotency_key text NOT NULL,
        run_id uuid,
        PRIMARY KEY (conversation_id, user_id, idempotency_key)
      );

      CREATE TABLE checkpoints (
        run_id uuid NOT NULL REFERENCES runs,
        number integer NOT NULL,
        format smallint NOT NULL,
        hash bytea NOT NULL,
        salt bytea,
        digest bytea,
        signed_status text,
        key_id text,
        signature bytea,
        body bytea,
        PRIMARY KEY (run_id, number),
        CONSTRAINT numbered_from_one CHECK (number >= 1),
        CONSTRAINT has_content_or_its_digest CHECK
          (num_nonnulls(salt, body) = CASE WHEN digest IS NULL THEN 2 ELSE 0 END),
        CONSTRAINT signature_is_whole CHECK (num_nulls(signed_status, key_id, signature) IN (0, 3))
      );
      -- Bodies arrive compressed, so PostgreSQL need not try again.
      ALTER TABLE checkpoints ALTER body SET STORAGE EXTERNAL;

      CREATE TABLE workers (
        id uuid PRIMARY KEY,
        lease_ms integer NOT NULL,
        beat_at timestamptz NOT NULL,
        in_contact_since timestamptz NOT NULL,
        run_ids uuid[] NOT NULL,
        lacking_versions text[] NOT NULL,
        capacity integer NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP FUNCTION lock_free_slots, free_slots');
    await runner.query('DROP TABLE interrupts, workers, checkpoints, runs, conversations');
  }
}
