import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('agents')
export class AgentEntity {
  @PrimaryColumn('uuid')
  id!: string;

  /** Null for an operator's agent, which every organization sees. */
  @Column('uuid', { name: 'organization_id', nullable: true })
  organizationId!: string | null;

  @Column('text')
  name!: string;

  /** The version that new runs start with. */
  @Column('text')
  version!: string;
}
