import type { Person } from '@holdpoint/core';

/** Whether a pause covers the run `r`. That of an agent covers the sub-agents that it started. */
export const IS_PAUSED = `EXISTS (
  SELECT FROM agent_pauses p
  WHERE (p.organization_id IS NULL OR p.organization_id = r.organization_id)
    AND (p.agent_name IS NULL OR p.agent_name = r.agent_name
      OR p.agent_name = ANY (calling_agents(r.parent_id))))`;

/** A model step begins only on a reading of the policy that is younger than this. */
export const POLICY_READING_MS = 50;

export type RoleAndGroups = Pick<Person, 'role' | 'groups'>;

/** What a claim reads, in one instant, of all that can stop a run. */
export interface ClaimedPolicy {
  policyVersion: number;
  isPaused: boolean;
  restoredAt: Date | null;
  /** Null once the member who started the run has been removed. */
  requester: RoleAndGroups | null;
}

/** A `ClaimedPolicy` for the run `r`. */
export const POLICY_COLUMNS = `
  policy_version(r.organization_id) AS "policyVersion", ${IS_PAUSED} AS "isPaused",
  restored_at(r.id) AS "restoredAt",
  (SELECT json_build_object('role', m.role, 'groups', m.groups) FROM members m
    WHERE m.organization_id = r.organization_id AND m.user_id = r.user_id) AS requester`;
