import type { Operation } from './operations';
import type { Json } from './run';

export interface MemberTokenRequest {
  /** Your product's own id for the customer. */
  organizationExternalId: string;
  /** Your product's own id for the user. */
  userExternalId: string;
  email: string;
  /** `MEMBER` by default. */
  role?: 'OWNER' | 'ADMIN' | 'MEMBER' | 'VIEWER';
  /** Left out, a member keeps theirs. */
  groups?: string[];
  /** The only agents that the token can see and use. */
  agents?: string[];
  /** Its keys replace those that a request sends. */
  context?: Record<string, Json>;
  /** An hour by default, and at most a day. */
  expiresInSeconds?: number;
}

export interface MemberToken {
  token: string;
  organizationId: string;
  userId: string;
}

export const CREATE_MEMBER_TOKEN: Operation<
  { input: MemberTokenRequest },
  { payload: MemberToken }
> = {
  document: `mutation ($input: CreateMemberTokenInput!) {
    payload: createMemberToken(input: $input) { token organizationId userId }
  }`,
};
