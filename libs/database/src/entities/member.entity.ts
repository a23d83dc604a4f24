import type { Role } from '@holdpoint/core';
import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('members')
export class MemberEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'organization_id' })
  organizationId!: string;

  @Column('uuid', { name: 'user_id' })
  userId!: string;

  @Column('text')
  role!: Role;

  @Column('text', { array: true })
  groups!: string[];

  @Column({ type: 'timestamptz', name: 'created_at', insert: false })
  createdAt!: Date;
}
