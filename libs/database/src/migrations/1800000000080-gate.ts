import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Stands for all organizations at once. */
const ALL = `'00000000-0000-0000-0000-000000000000'::uuid`;

const lockOf = (organization: string) => `hashtextextended('policy ' || ${organization}, 0)`;

/** Each runs just before the commit, so the lock that it takes is held for that long only. */
const policyTrigger = (
  name: string,
  event: string,
  table: string,
  when = 'true',
  column = 'organization_id',
) => `
  CREATE CONSTRAINT TRIGGER ${name} AFTER ${event} ON ${table} INITIALLY DEFERRED
    FOR EACH ROW WHEN (${when}) EXECUTE FUNCTION change_policy('${column}');`;

const POLICY = `
  CREATE TABLE policy_versions (organization_id uuid PRIMARY KEY, version integer NOT NULL);

  CREATE FUNCTION raise_policy_version(organization uuid) RETURNS void LANGUAGE sql AS $$
    INSERT INTO policy_versions AS p VALUES (coalesce(organization, ${ALL}), 1)
    ON CONFLICT (organization_id) DO UPDATE SET version = p.version + 1
  $$;

  CREATE FUNCTION policy_version(organization uuid) RETURNS integer LANGUAGE plpgsql STABLE AS $$
  BEGIN
    RETURN (
      SELECT coalesce(sum(version), 0) FROM policy_versions
      WHERE organization_id IN (organization, ${ALL})
    );
  END $$;

  -- Attempts hold this lock, shared, until they commit. So each is either committed before a change
  -- is acknowledged, or sees the new version.
  CREATE FUNCTION change_policy() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE
    organization uuid := coalesce((coalesce(to_jsonb(NEW), to_jsonb(OLD)) ->> TG_ARGV[0])::uuid, ${ALL});
  BEGIN
    PERFORM pg_advisory_xact_lock(${lockOf('organization')});
    PERFORM raise_policy_version(organization);
    RETURN NULL;
  END $$;

  ${policyTrigger('rules_changed', 'UPDATE', 'organizations', 'OLD.rules <> NEW.rules', 'id')}
  ${policyTrigger('member_changed', 'UPDATE', 'members', '(OLD.role, OLD.groups) <> (NEW.role, NEW.groups)')}
  ${policyTrigger('member_removed', 'DELETE', 'members')}
  ${policyTrigger('secret_changed', 'UPDATE OR DELETE', 'secrets')}
  ${policyTrigger('pause_changed', 'INSERT OR DELETE', 'agent_pauses')}

  CREATE INDEX runs_paused ON runs (organization_id, created_at) WHERE suspension = 'PAUSED';

  CREATE FUNCTION calling_agents(parent uuid) RETURNS text[] LANGUAGE sql STABLE STRICT AS $$
    WITH RECURSIVE callers AS (
      SELECT parent_id, agent_name FROM runs WHERE id = parent
      UNION ALL
      SELECT r.parent_id, r.agent_name FROM runs r JOIN callers ON r.id = callers.parent_id
    )
    SELECT array_agg(agent_name) FROM callers
  $$;`;

const RESTORES = `
  -- The last row is the present one. Each earlier one is a database that this one was restored from.
  CREATE TABLE database_identities (
    number integer PRIMARY KEY,
    noticed_at timestamptz(3) NOT NULL DEFAULT clock_timestamp(),
    may_have_forgotten boolean NOT NULL,
    identity text NOT NULL
  );

  -- The table's own id tells a restore into the same database.
  CREATE FUNCTION database_identity() RETURNS text LANGUAGE plpgsql AS $$
  DECLARE
    timeline bigint;
  BEGIN
    BEGIN
      timeline := ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint;
    EXCEPTION WHEN feature_not_supported OR object_not_in_prerequisite_state OR insufficient_privilege THEN
      -- Some managed servers hide their log. This one lags a promotion by a checkpoint.
      timeline := (pg_control_checkpoint()).timeline_id;
    END;
    RETURN format('cluster %s, timeline %s, database %s, table %s',
      (pg_control_system()).system_identifier, timeline,
      (SELECT oid FROM pg_database WHERE datname = current_database()), to_regclass('runs')::oid);
  END $$;

  INSERT INTO database_identities (number, may_have_forgotten, identity)
  VALUES (1, false, database_identity());

  CREATE FUNCTION record_restore() RETURNS void LANGUAGE sql AS $$
    INSERT INTO database_identities (number, may_have_forgotten, identity)
    SELECT max(number) + 1, true, database_identity() FROM database_identities;
    SELECT raise_policy_version(NULL);
  $$;

  -- A server process never outlives its cluster or timeline, so each looks only once.
  CREATE FUNCTION notice_restore() RETURNS void LANGUAGE plpgsql AS $$
  DECLARE
    runs_table text := to_regclass('runs')::oid;
  BEGIN
    IF current_setting('holdpoint.identity_checked', true) = runs_table THEN RETURN; END IF;
    IF database_identity() <> (SELECT identity FROM database_identities ORDER BY number DESC LIMIT 1) THEN
      LOCK database_identities IN SHARE ROW EXCLUSIVE MODE;
      IF database_identity() <> (SELECT identity FROM database_identities ORDER BY number DESC LIMIT 1) THEN
        PERFORM record_restore();
      END IF;
    END IF;
    PERFORM set_config('holdpoint.identity_checked', runs_table, false);
  END $$;

  ${policyTrigger('restore_lifted', 'UPDATE', 'database_identities')}`;

const FORKS = `
  ALTER TABLE runs ADD write_marks text[];
  -- Set on a fork: the conversation that it and all its relatives go back to.
  ALTER TABLE conversations ADD fork_root_id uuid;
  CREATE INDEX conversations_by_fork_root ON conversations (fork_root_id) WHERE fork_root_id IS NOT NULL;

  WITH RECURSIVE links AS (
    SELECT fork.conversation_id AS id, source.conversation_id AS source_id
    FROM runs fork JOIN runs source ON source.id = fork.forked_from
  ),
  rooted AS (
    SELECT id, source_id AS root_id FROM links WHERE source_id NOT IN (SELECT id FROM links)
    UNION ALL
    SELECT links.id, rooted.root_id FROM links JOIN rooted ON links.source_id = rooted.id
  )
  UPDATE conversations c SET fork_root_id = rooted.root_id FROM rooted WHERE c.id = rooted.id;

  -- The lock waits for attempts that have just found the original to have no fork.
  CREATE FUNCTION link_fork() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    UPDATE conversations SET fork_root_id = (
      SELECT coalesce(c.fork_root_id, c.id)
      FROM runs source JOIN conversations c ON c.id = source.conversation_id
      WHERE source.id = NEW.forked_from
    )
    WHERE id = NEW.conversation_id;
    PERFORM pg_advisory_xact_lock(${lockOf('NEW.organization_id')});
    RETURN NULL;
  END $$;

  CREATE CONSTRAINT TRIGGER fork_made AFTER INSERT ON runs INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.forked_from IS NOT NULL) EXECUTE FUNCTION link_fork();

  -- The latest restore that may have forgotten this run's writes, or those of a run that was
  -- unfinished then and that this one could repeat: an earlier turn, an original or a fork.
  CREATE FUNCTION restored_at(run uuid) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
  DECLARE
    root uuid;
    family uuid;
  BEGIN
    IF NOT EXISTS (SELECT FROM database_identities WHERE may_have_forgotten) THEN RETURN NULL; END IF;
    SELECT coalesce(r.root_id, r.id), coalesce(c.fork_root_id, c.id) INTO root, family
    FROM runs r JOIN conversations c ON c.id = r.conversation_id WHERE r.id = run;
    RETURN (
      SELECT max(noticed_at) FROM conversations c
      JOIN runs other ON other.conversation_id = c.id AND other.turn IS NOT NULL
      JOIN database_identities ON may_have_forgotten AND other.created_at <= noticed_at
        AND (other.id = root OR coalesce(other.finished_at, 'infinity') >= noticed_at)
      WHERE c.id = family OR c.fork_root_id = family
    );
  END $$;`;

/** Each statement of a volatile function sees what has been committed by then. */
const GATE = `
  -- For the group commit, which waits for nobody. A conversation with forks needs a closer look.
  CREATE FUNCTION try_lock_policy(organization uuid, planned integer, conversation uuid)
  RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
  BEGIN
    PERFORM notice_restore();
    IF NOT (pg_try_advisory_xact_lock_shared(${lockOf(ALL)})
      AND pg_try_advisory_xact_lock_shared(${lockOf('organization')})) THEN
      RETURN false;
    END IF;
    RETURN policy_version(organization) = planned
      AND NOT EXISTS (SELECT FROM conversations WHERE fork_root_id = conversation)
      AND NOT EXISTS (SELECT FROM conversations WHERE id = conversation AND fork_root_id IS NOT NULL);
  END $$;

  CREATE FUNCTION lock_policy(organization uuid) RETURNS integer LANGUAGE plpgsql VOLATILE AS $$
  BEGIN
    PERFORM notice_restore();
    PERFORM pg_advisory_xact_lock_shared(${lockOf(ALL)});
    PERFORM pg_advisory_xact_lock_shared(${lockOf('organization')});
    RETURN policy_version(organization);
  END $$;`;

/** What the commit of an attempt checks: the organization's policy, restores, and forks. */
export class Gate1800000000080 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query([POLICY, RESTORES, FORKS, GATE].join('\n'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP FUNCTION lock_policy, try_lock_policy, restored_at, link_fork, notice_restore, record_restore,
        database_identity, calling_agents, change_policy, policy_version, raise_policy_version CASCADE;
      DROP TABLE database_identities, policy_versions;
      DROP INDEX runs_paused;
      ALTER TABLE conversations DROP fork_root_id;
      ALTER TABLE runs DROP write_marks;
    `);
  }
}
