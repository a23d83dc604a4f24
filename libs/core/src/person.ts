export const ROLES = ['OWNER', 'ADMIN', 'MEMBER', 'VIEWER'] as const;
export type Role = (typeof ROLES)[number];

/** A member as they stood when they acted. The record keeps this, whatever changes later. */
export interface Person {
  /** The user's id. */
  id: string;
  email: string;
  role: Role;
  groups: string[];
  /** For one who has not proved that the address is theirs: an id for this membership alone. */
  standInId?: string;
  /** For a user of the operator's own product: its ids for them and their organization. */
  external?: { userId: string; organizationId: string };
}

/**
 * Accounts that share any of these are one person, such as a console account and a member token
 * with its address. An address that was never proved can only cost its bearer a vote.
 */
export function toIdentities({ id, email }: Person): string[] {
  return [id, email.toLowerCase()];
}

export function isSamePerson(a: Person, b: Person): boolean {
  return toIdentities(a).some((identity) => toIdentities(b).includes(identity));
}

/** The member who started a run, as its templates, rules, hooks and tools see them. */
export interface RunUser extends Pick<Person, 'id' | 'email' | 'role' | 'groups'> {
  emailVerified: boolean;
  externalId?: string;
  organizationExternalId?: string;
}

/** A tool may serve many organizations, so only the proved owner of an address shows its user's id. */
export function runUserOf({ id, email, role, groups, standInId, external }: Person): RunUser {
  return {
    id: standInId ?? id,
    email,
    role,
    groups,
    emailVerified: !standInId && !external,
    ...(external && {
      externalId: external.userId,
      organizationExternalId: external.organizationId,
    }),
  };
}
