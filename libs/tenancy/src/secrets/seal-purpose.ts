import type { SecretEntity } from '@holdpoint/database';
import type { SealedColumn } from '@holdpoint/keys';

export type SecretIdentity = Pick<SecretEntity, 'organizationId' | 'userId' | 'name' | 'hosts'>;

/** A value that is copied to another row, or whose hosts are edited in the database, stays shut. */
export function purposeOf({ organizationId, userId, name, hosts }: SecretIdentity): string {
  return JSON.stringify(['secret', organizationId, userId, name, hosts]);
}

export const SEALED_SECRETS: SealedColumn<SecretIdentity> = {
  table: 'secrets',
  key: 'id',
  column: 'sealed',
  select: 'organization_id AS "organizationId", user_id AS "userId", name, hosts',
  purposeOf,
};
