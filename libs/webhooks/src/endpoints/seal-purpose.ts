import type { WebhookEntity } from '@holdpoint/database';
import type { SealedColumn } from '@holdpoint/keys';

type WebhookKey = Pick<WebhookEntity, 'organizationId' | 'id'>;

const PARTS = ['url', 'secret'] as const;

/** A sealed value opens only in its own column, row and organization. */
export function toSealPurpose(
  { organizationId, id }: WebhookKey,
  part: (typeof PARTS)[number],
): string {
  return `webhook ${part} ${organizationId} ${id}`;
}

export const SEALED_WEBHOOKS = PARTS.map((part): SealedColumn<WebhookKey> => ({
  table: 'webhooks',
  key: 'id',
  column: `sealed_${part}`,
  select: 'id, organization_id AS "organizationId"',
  purposeOf: (row) => toSealPurpose(row, part),
}));
