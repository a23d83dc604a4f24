import { Column, Entity } from 'typeorm';
import { OrganizationOwnedRow } from './owned-row';

@Entity('secrets')
export class SecretEntity extends OrganizationOwnedRow {
  /** Null for a secret of the whole organization. */
  @Column('uuid', { name: 'user_id', nullable: true })
  userId!: string | null;

  @Column('text')
  name!: string;

  @Column('text', { array: true })
  hosts!: string[];

  @Column('bytea')
  sealed!: Buffer;

  @Column({ type: 'timestamptz', name: 'updated_at' })
  updatedAt!: Date;
}
