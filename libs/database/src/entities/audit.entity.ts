import { Column, Entity, PrimaryColumn } from 'typeorm';

/** One link in an organization's hash chain of changes. A trigger refuses updates and deletes. */
@Entity('audit_changes')
export class AuditChangeEntity {
  @PrimaryColumn('uuid', { name: 'organization_id' })
  organizationId!: string;

  @PrimaryColumn('integer')
  number!: number;

  @Column('timestamptz', { name: 'recorded_at' })
  recordedAt!: Date;

  @Column('bytea')
  hash!: Buffer;

  /** The exact text that was hashed. */
  @Column('text')
  body!: string;

  @Column('text', { name: 'key_id', nullable: true })
  keyId!: string | null;

  @Column('bytea', { nullable: true })
  signature!: Buffer | null;
}

/** The public half of a key that was rotated out, so that its signatures can still be checked. */
@Entity('past_keys')
export class PastKeyEntity {
  @PrimaryColumn('text')
  id!: string;

  /** Sealed, so that nobody with the database alone can add a key of their own. */
  @Column('bytea')
  sealed!: Buffer;

  @Column({ type: 'timestamptz', name: 'kept_at', insert: false })
  keptAt!: Date;
}
