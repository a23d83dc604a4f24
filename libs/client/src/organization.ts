import type { Json } from '@holdpoint/contract';
import type { RunFilter } from './run';

export interface Viewer {
  role: string;
  user: { email: string };
  organization: { id: string; name: string };
}

export interface Agent {
  id: string;
  name: string;
  version: string;
  description: string | null;
  toolNames: string[];
  /** False for one of the operator's agents. */
  isPublished: boolean;
  /** Owners and admins also see those of the organization's agents that they cannot start. */
  viewerCanStart: boolean;
}

export interface VersionedWrite {
  /** The `version` that was read, or `none` to only create. Any other by now is a `CONFLICT`. */
  expectedVersion?: string;
}

export interface AgentUpload extends VersionedWrite {
  /** The agent file, in YAML or JSON. */
  source: string;
  /** The text of the other files in its folder, by relative path. */
  files?: Record<string, string>;
}

export interface PublishedAgent {
  agent: Agent;
  /** Null if the name was new. */
  replacedVersion: string | null;
  warnings: string[];
}

export interface SecretKey {
  scope: 'ORGANIZATION' | 'USER';
  name: string;
}

export interface NewSecret extends SecretKey, VersionedWrite {
  value: string;
  /** Where the organization's agents may send it. */
  hosts?: string[];
}

export interface Secret extends SecretKey {
  hosts: string[];
  updatedAt: string;
  version: string;
}

export interface Pause {
  /** Null for all agents. */
  agentName: string | null;
  reason: string | null;
  /** An operator's pause of every organization. */
  isEverywhere: boolean;
  pausedBy: { email: string };
  pausedAt: string;
}

export interface ResumeRequest {
  /** Without it, all agents. */
  agentName?: string;
  /** For operators: in every organization. */
  everywhere?: boolean;
}

export interface PauseRequest extends ResumeRequest {
  reason?: string;
}

export interface PauseResult {
  /** False if that pause was already there, or there was none to lift. */
  changed: boolean;
  /** What is paused in the member's organization now. */
  pauses: Pause[];
}

export interface ErasureRequest {
  filter?: RunFilter;
  /** With a filter, only those of them that match it. */
  agentRunIds?: string[];
  /** Allows a filter that narrows nothing. */
  all?: boolean;
  /** Counts, and erases nothing. */
  dryRun?: boolean;
}

export interface ErasureResult {
  /** Children and forks included. */
  erased: number;
  /** Runs that a worker erases once they, or their sub-agents, have finished. */
  deferred: number;
  /** Runs that match, and stay because they are unfinished. */
  skippedUnfinished: number;
}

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

export interface AuditKey {
  id: string;
  /** One line, as `holdpoint audit verify --key` takes it. */
  key: string;
  /** False for a key that was rotated out. */
  current: boolean;
}

/** A time is a day in UTC, or an ISO 8601 time with its zone. `until` is now by default. */
export type AuditScope = { runId: string } | { since: string; until?: string };
