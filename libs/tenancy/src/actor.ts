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
