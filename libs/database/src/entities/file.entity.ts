import { Column, Entity, PrimaryColumn } from 'typeorm';
import { MemberOwnedRow } from './owned-row';

/** One member's upload. Uploads with the same bytes share their content. */
@Entity('files')
export class FileEntity extends MemberOwnedRow {
  @Column('text')
  name!: string;

  @Column('text', { name: 'media_type' })
  mediaType!: string;

  @Column('integer')
  size!: number;

  @Column('text')
  sha256!: string;

  /** The hash of each pinned context that it was uploaded under. */
  @Column('text', { array: true })
  pins!: string[];

  /** Null once a run has it. */
  @Column('timestamptz', { name: 'expires_at', nullable: true })
  expiresAt!: Date | null;
}

@Entity('file_contents')
export class FileContentEntity {
  @PrimaryColumn('uuid', { name: 'organization_id' })
  organizationId!: string;

  @PrimaryColumn('text')
  sha256!: string;

  @Column('bytea')
  bytes!: Buffer;
}
