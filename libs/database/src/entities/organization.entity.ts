import type { Rule } from '@holdpoint/core';
import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('organizations')
export class OrganizationEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  name!: string;

  /** They apply to every agent, on top of its own. */
  @Column({ type: 'jsonb', insert: false })
  rules!: Rule[];

  /** How long after its end a run is erased. Null for never. */
  @Column('integer', { name: 'retention_days', nullable: true })
  retentionDays!: number | null;

  /** How many of its runs the workers hold at once. Null for no limit. */
  @Column('integer', { name: 'max_concurrent_runs', nullable: true })
  maxConcurrentRuns!: number | null;

  /** What its model calls may cost in a calendar month (UTC). Null for no limit. */
  @Column('double precision', { name: 'max_monthly_cost_usd', nullable: true })
  maxMonthlyCostUsd!: number | null;

  @Column({ type: 'timestamptz', name: 'created_at', insert: false })
  createdAt!: Date;
}
