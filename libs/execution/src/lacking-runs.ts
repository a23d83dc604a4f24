import { type RunNotice, RunNotices } from '@holdpoint/queue';
import { NOTICE_COLUMNS } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Runs that need the same tools and secrets, so that one look serves them all. */
export interface LackingGroup {
  agentVersion: string;
  backend: string | null;
  organizationId: string;
  userId: string;
  /** The versions of named sub-agents, as the runs recorded them. */
  subAgents: Record<string, string> | null;
}

const IS_LACKING = `suspension IN ('MISSING_TOOLS', 'MISSING_SECRETS')`;

const FIND_GROUPS = `
  SELECT DISTINCT agent_version AS "agentVersion", backend,
    organization_id AS "organizationId", user_id AS "userId", sub_agents AS "subAgents"
  FROM runs WHERE ${IS_LACKING}`;

/** Adds no checkpoint: the worker that claims the run records that it resumed. */
const RESUME = `
  WITH resumed AS (
    UPDATE runs r SET
      status = 'PENDING', suspension = NULL, due_at = now(), updated_at = now()
    WHERE id IN (
      SELECT id FROM runs
      WHERE ${IS_LACKING} AND agent_version = $1 AND backend IS NOT DISTINCT FROM $2
        AND organization_id = $3 AND user_id = $4 AND sub_agents IS NOT DISTINCT FROM $5::jsonb
      FOR NO KEY UPDATE SKIP LOCKED
    )
    RETURNING ${NOTICE_COLUMNS}
  )
  SELECT * FROM resumed`;

/** The runs that are suspended for want of a tool, a hooks module or a secret. */
@Injectable()
export class LackingRuns {
  constructor(
    private readonly database: DataSource,
    private readonly notices: RunNotices,
  ) {}

  groups(): Promise<LackingGroup[]> {
    return this.database.query<LackingGroup[]>(FIND_GROUPS);
  }

  /** The next sweep wakes them. */
  async resume(group: LackingGroup): Promise<void> {
    const { agentVersion, backend, organizationId, userId, subAgents } = group;
    const values = [agentVersion, backend, organizationId, userId, subAgents];
    for (const run of await this.database.query<RunNotice[]>(RESUME, values))
      this.notices.changed(run);
  }
}
