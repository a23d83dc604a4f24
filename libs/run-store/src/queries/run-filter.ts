import {
  isStorable,
  type JsonObject,
  LIMITS,
  type Person,
  principalsOf,
  Refusal,
  refuseLargerThan,
  type RunStatus,
  toIdentities,
} from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { In, type SelectQueryBuilder } from 'typeorm';

export interface RunFilter {
  status?: RunStatus[] | null;
  agentName?: string | null;
  conversationId?: string | null;
  context?: JsonObject | null;
  createdAfter?: Date | null;
  createdBefore?: Date | null;
  awaitingMe?: boolean | null;
}

type Runs = SelectQueryBuilder<RunEntity>;

/** `canDecideNow`, asked of the summary that each write leaves in the run's row. */
const AWAITS = `run.status = 'AWAITING_APPROVAL' AND EXISTS (
  SELECT FROM jsonb_array_elements(run.awaiting) AS electorate
  WHERE electorate->'principals' ?| CAST(:principals AS text[])
    AND NOT electorate->'excluded' ?| CAST(:identities AS text[])
    AND coalesce(to_timestamp(CAST(electorate->'until' AS float8) / 1000) > now(), true))`;

/** Follows from `AWAITS`, in a form that an index can answer. */
const MENTIONS = 'run.awaiting @> ANY(CAST(:mentions AS jsonb[]))';

export function applyFilter(runs: Runs, viewer: Person, filter: RunFilter): void {
  const { status, agentName, conversationId, context, createdAfter, createdBefore } = filter;
  if (!isStorable([agentName ?? null, context ?? null])) {
    throw new Refusal('INVALID', 'A filter cannot contain NUL or half of a surrogate pair.');
  }
  // Unlike ANY, an IN of one status lets PostgreSQL read its index in order.
  if (status) runs.andWhere({ status: In([...new Set(status)]) });
  if (agentName != null) runs.andWhere({ agentName });
  if (conversationId != null) runs.andWhere({ conversationId });
  if (createdAfter) runs.andWhere('run.createdAt > :createdAfter', { createdAfter });
  if (createdBefore) runs.andWhere('run.createdAt < :createdBefore', { createdBefore });
  if (context) narrowToContext(runs, context);
  if (filter.awaitingMe) narrowToDecidable(runs, viewer);
}

function narrowToContext(runs: Runs, values: JsonObject): void {
  const context = JSON.stringify(values);
  refuseLargerThan(LIMITS.contextBytes, "The filter's context", context);
  if (Object.keys(values).length > 0) runs.andWhere('run.context @> :context', { context });
}

function narrowToDecidable(runs: Runs, user: Person): void {
  const principals = principalsOf(user);
  const mentions = principals.map((name) => JSON.stringify([{ principals: [name] }]));
  runs
    .andWhere(AWAITS, { principals, identities: toIdentities(user) })
    .andWhere(MENTIONS, { mentions });
}
