import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A worker process, as of its last heartbeat. */
@Entity('workers')
export class WorkerEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('timestamptz', { name: 'beat_at' })
  lastBeatAt!: Date;

  /** Since when it has reached the database without a gap. */
  @Column('timestamptz', { name: 'in_contact_since' })
  inContactSince!: Date;

  @Column('uuid', { name: 'run_ids', array: true })
  runIds!: string[];

  /** The agent versions that it has found it cannot run. */
  @Column('text', { name: 'lacking_versions', array: true })
  lackingVersions!: string[];

  @Column('integer')
  capacity!: number;
}
