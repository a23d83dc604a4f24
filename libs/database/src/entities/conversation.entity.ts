import type { JsonObject } from '@holdpoint/core';
import { Column, Entity, VirtualColumn } from 'typeorm';
import { MemberOwnedRow } from './owned-row';

@Entity('conversations')
export class ConversationEntity extends MemberOwnedRow {
  @Column('text', { name: 'agent_name' })
  agentName!: string;

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  @Column('text', { nullable: true })
  title!: string | null;

  /**
   * The values that all its turns share, and those that it copied as a fork. Before its first turn,
   * those that its creator's token pinned. Null once every turn is erased.
   */
  @Column('jsonb', { nullable: true })
  context!: JsonObject | null;

  /** A label that a client of /v1 keeps here. It has no bearing on where runs execute. */
  @Column('text', { name: 'runner_id', nullable: true })
  runnerId!: string | null;

  @Column('text', { name: 'idempotency_key', nullable: true })
  idempotencyKey!: string | null;

  /** When the title or the runner was last set. */
  @Column('timestamptz', { name: 'edited_at', nullable: true })
  editedAt!: Date | null;

  /** Read from its last turn and the last that began, so that no run has to write here. */
  @VirtualColumn('timestamptz', {
    query: (self) => `SELECT greatest(${self}.created_at, ${self}.edited_at,
      (SELECT updated_at FROM runs WHERE conversation_id = ${self}.id AND turn IS NOT NULL
        ORDER BY turn DESC LIMIT 1),
      (SELECT updated_at FROM runs WHERE conversation_id = ${self}.id AND turn IS NOT NULL
        AND NOT is_waiting ORDER BY turn DESC LIMIT 1))`,
  })
  updatedAt!: Date;

  /** Turns are numbered from 1 to this, without a gap. */
  @VirtualColumn('integer', {
    query: (self) => `SELECT coalesce(max(turn), 0) FROM runs WHERE conversation_id = ${self}.id`,
  })
  turnCount!: number;
}
