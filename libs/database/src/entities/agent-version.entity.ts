import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('agent_versions')
export class AgentVersionEntity {
  @PrimaryColumn('text')
  version!: string;

  /** The definition and its folder. Sealed whole, since a key can be typed anywhere in a file. */
  @Column('bytea')
  sealed!: Buffer;

  @Column({ type: 'timestamptz', name: 'created_at', insert: false })
  createdAt!: Date;
}
