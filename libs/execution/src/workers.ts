import { Settings } from '@holdpoint/config';
import {
  connect,
  dropSilentConnections,
  retryWhileDatabaseIsDown,
  WorkerEntity,
} from '@holdpoint/database';
import { LIVING_WORKERS, recordHeartbeat } from '@holdpoint/run-store';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { ArrayContains, type DataSource, Not, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import type { Claim } from './claims';

const BEATS_IN_A_LEASE = 5;

/** This worker's row among the living workers. */
@Injectable()
export class Workers implements OnModuleInit, OnApplicationShutdown {
  /** New at each start, so a restarted worker inherits no lease. */
  readonly id = uuid();
  /** Beats have a connection of their own, so that a busy pool costs no lease. */
  private beats!: DataSource;

  constructor(
    @InjectRepository(WorkerEntity) private readonly workers: Repository<WorkerEntity>,
    private readonly settings: Settings,
  ) {}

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
  sendHeartbeat(claims: Claim[], lackingVersions: string[]): Promise<Claim[]> {
    const { leaseMs, concurrency: capacity } = this.settings;
    const worker = { id: this.id, leaseMs, capacity, lackingVersions };
    return recordHeartbeat(this.beats.manager, worker, claims);
  }

  /** Whether a living worker has not yet found that it cannot run this version of an agent. */
  canAnotherRun(agentVersion: string): Promise<boolean> {
    const lackingVersions = Not(ArrayContains([agentVersion]));
    const others = { ...LIVING_WORKERS, id: Not(this.id), lackingVersions };
    return retryWhileDatabaseIsDown(() => this.workers.existsBy(others));
  }

  async deregister(): Promise<void> {
    await this.beats.manager.delete(WorkerEntity, this.id);
  }
}
