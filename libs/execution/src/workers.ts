import { Settings } from '@holdpoint/config';
import { connect, dropSilentConnections, retryWhileDatabaseIsDown } from '@holdpoint/database';
import { IS_ALIVE, isInContact } from '@holdpoint/run-store';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Claim } from './claims';
import { WorkerIdentity } from './worker-identity';

const BEATS_IN_A_LEASE = 5;

/** Answers with the places, from 1, of the named claims that no longer stand. */
const BEAT = `
  WITH beat AS (
    INSERT INTO workers (id, lease_ms, beat_at, in_contact_since, run_ids, lacking_versions, capacity)
    VALUES ($1, $2, now(), now(), $3, $5, $6)
    ON CONFLICT (id) DO UPDATE SET
      beat_at = now(), run_ids = $3, lacking_versions = $5,
      in_contact_since =
        CASE WHEN ${isInContact('workers')} THEN workers.in_contact_since ELSE now() END
  )
  SELECT held.place::integer
  FROM unnest($3::uuid[], $4::integer[]) WITH ORDINALITY AS held (id, epoch, place)
  WHERE NOT EXISTS (SELECT FROM runs r WHERE r.id = held.id AND r.epoch = held.epoch)`;

const FIND_OTHER = `
  SELECT FROM workers WHERE id <> $1 AND ${IS_ALIVE} AND $2 <> ALL (lacking_versions) LIMIT 1`;

const LEAVE = 'DELETE FROM workers WHERE id = $1';

/** This worker's row among the living workers. */
@Injectable()
export class Workers implements OnModuleInit, OnApplicationShutdown {
  /** Beats have a connection of their own, so that a busy pool costs no lease. */
  private beats: DataSource;

  constructor(
    private readonly database: DataSource,
    private readonly settings: Settings,
    private readonly worker: WorkerIdentity,
  ) {
    this.beats = database;
  }

  get beatIntervalMs(): number {
    return Math.min(1000, this.settings.leaseMs / BEATS_IN_A_LEASE);
  }

  async onModuleInit(): Promise<void> {
    const { heartbeatDatabaseUrl, databaseUrl } = this.settings;
    this.beats = await connect(heartbeatDatabaseUrl ?? databaseUrl, { poolSize: 1 });
    dropSilentConnections(this.beats, Math.max(this.settings.leaseMs / 2, 1000));
  }

  async onApplicationShutdown(): Promise<void> {
    await this.beats.destroy();
  }

  /** Keeps the claims from being freed, and returns those that were lost. */
  async beat(claims: Claim[], lackingVersions: string[]): Promise<Claim[]> {
    const lost = await this.beats.query<{ place: number }[]>(BEAT, [
      this.worker.id,
      this.settings.leaseMs,
      claims.map(({ id }) => id),
      claims.map(({ epoch }) => epoch),
      lackingVersions,
      this.settings.concurrency,
    ]);
    return lost.flatMap(({ place }) => claims[place - 1] ?? []);
  }

  /** Whether a living worker has not yet found that it cannot run this version of an agent. */
  async anotherMayRun(agentVersion: string): Promise<boolean> {
    const others = await retryWhileDatabaseIsDown(() =>
      this.database.query<unknown[]>(FIND_OTHER, [this.worker.id, agentVersion]),
    );
    return others.length > 0;
  }

  async leave(): Promise<void> {
    await this.beats.query(LEAVE, [this.worker.id]);
  }
}
