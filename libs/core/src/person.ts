export const ROLES = ['OWNER', 'ADMIN', 'MEMBER', 'VIEWER'] as const;
export type Role = (typeof ROLES)[number];

/** A member as they stood when they acted. The record keeps this, whatever changes later. */
export interface Person {
  /** The user's id. */
  id: string;
  email: string;
  role: Role;
  groups: string[];
}
