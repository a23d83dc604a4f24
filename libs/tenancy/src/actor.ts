import type { Person } from '@holdpoint/core';

/** Who makes a request: one member of one organization, as they stand at that moment. */
export interface Actor {
  organizationId: string;
  user: Person;
  isOperator: boolean;
  tokenId: string;
}
