import type { Role } from '@holdpoint/core';
import { Column, Entity, PrimaryColumn } from 'typeorm';

/** An offer of membership. It goes when it is accepted or revoked, or when its inviter does. */
@Entity('invitations')
export class InvitationEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'organization_id' })
  organizationId!: string;

  @Column('uuid', { name: 'inviter_id' })
  inviterId!: string;

  @Column('text')
  email!: string;

  @Column('text')
  role!: Role;

  @Column('text', { array: true })
  groups!: string[];

  @Column('bytea', { select: false })
  hash!: Buffer;

  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;

  @Column({ type: 'timestamptz', name: 'created_at', insert: false })
  createdAt!: Date;
}
