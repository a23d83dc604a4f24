import type { WebhookEvent } from '@holdpoint/core';
import { Column, Entity, PrimaryColumn } from 'typeorm';

export const WEBHOOK_FORMATS = ['STANDARD', 'SLACK'] as const;
export type WebhookFormat = (typeof WEBHOOK_FORMATS)[number];

@Entity('webhooks')
export class WebhookEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'organization_id' })
  organizationId!: string;

  @Column({ type: 'timestamptz', name: 'created_at' })
  createdAt!: Date;

  /** All of the URL that is ever shown. Its path may be a credential, as Slack's is. */
  @Column('text')
  origin!: string;

  @Column('text')
  format!: WebhookFormat;

  @Column('text', { array: true })
  events!: WebhookEvent[];

  @Column('bytea', { name: 'sealed_url' })
  sealedUrl!: Buffer;

  @Column('bytea', { name: 'sealed_secret' })
  sealedSecret!: Buffer;
}
