import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A link that signs a member in once. */
@Entity('sign_in_links')
export class SignInLinkEntity {
  @PrimaryColumn('bytea')
  hash!: Buffer;

  @Column('uuid', { name: 'member_id' })
  memberId!: string;

  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;
}

/** How many passwords were tried for an address, a client or a device in the present window. */
@Entity('sign_in_attempts')
export class SignInAttemptEntity {
  /** A hash, so that the table holds no address. */
  @PrimaryColumn('bytea')
  subject!: Buffer;

  @Column('integer')
  count!: number;

  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;
}
