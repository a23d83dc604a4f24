import type { Person } from '@holdpoint/core';
import type { TokenLimits } from '@holdpoint/database';

/** Who makes a request: one member of one organization, as they stand at that moment. */
export interface Actor {
  organizationId: string;
  user: Person;
  isOperator: boolean;
  tokenId: string;
  /** Set for a member token. */
  limits?: TokenLimits;
}

/** SQL for the `Person` in the rows `u` of users and `m` of members. `isVerified` is SQL too. */
export const buildPersonSql = (isVerified: string) => `
  json_strip_nulls(json_build_object(
    'id', u.id, 'email', u.email, 'role', m.role, 'groups', m.groups,
    'standInId', CASE WHEN u.external_id IS NULL AND NOT ${isVerified} THEN m.id END,
    'external', (
      SELECT json_build_object('userId', u.external_id, 'organizationId', home.external_id)
      FROM organizations home WHERE home.id = u.organization_id
    )
  ))`;
