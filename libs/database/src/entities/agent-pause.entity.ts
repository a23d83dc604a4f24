import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('agent_pauses')
export class AgentPauseEntity {
  @PrimaryColumn('uuid')
  id!: string;

  /** Null for an operator's pause of every organization. */
  @Column('uuid', { name: 'organization_id', nullable: true })
  organizationId!: string | null;

  /** Null for all agents. */
  @Column('text', { name: 'agent_name', nullable: true })
  agentName!: string | null;

  /** Who paused. */
  @Column('uuid', { name: 'user_id' })
  userId!: string;

  @Column('text', { nullable: true })
  reason!: string | null;

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;
}
