import type { Started } from '@holdpoint/core';
import { prepareStatement, defineRowSet, type RunEntity } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';
import {
  CHECKPOINT_INSERT,
  NEW_CHECKPOINT_COLUMNS,
  type NewCheckpoint,
} from '../checkpoints/checkpoint';
import { linkFiles } from './files';

export interface NewRun {
  organizationId: string;
  start: Started;
  idempotency?: { key: string; digest: Buffer };
  isWaiting?: boolean;
  scheduleId?: string;
  traceparent?: string;
  checkpoint: NewCheckpoint;
}

const NEW_RUNS = defineRowSet<NewRun>('new_runs', {
  ...NEW_CHECKPOINT_COLUMNS,
  organization_id: ['uuid', ({ organizationId }) => organizationId],
  user_id: ['uuid', ({ start }) => start.user.id],
  conversation_id: ['uuid', ({ start }) => start.conversationId],
  turn: ['integer', ({ start }) => (start.parent ? null : start.turn)],
  parent_id: ['uuid', ({ start }) => start.parent?.runId],
  parent_call_id: ['text', ({ start }) => start.parent?.callId],
  root_id: ['uuid', ({ start }) => start.parent?.rootId],
  forked_from: ['uuid', ({ start }) => start.fork?.runId],
  schedule_id: ['uuid', ({ scheduleId }) => scheduleId],
  traceparent: ['text', ({ traceparent }) => traceparent],
  is_waiting: ['boolean', ({ isWaiting }) => isWaiting ?? false],
  agent_name: ['text', ({ start }) => start.agent.name],
  agent_version: ['text', ({ start }) => start.agent.version],
  backend: ['text', ({ start }) => start.backend],
  model: ['text', ({ start }) => start.model],
  context: ['jsonb', ({ start }) => start.context && JSON.stringify(start.context)],
  sub_agents: ['jsonb', ({ start }) => start.subAgents && JSON.stringify(start.subAgents)],
  idempotency_key: ['text', ({ idempotency }) => idempotency?.key],
  request_digest: ['bytea', ({ idempotency }) => idempotency?.digest],
});

const COPIED = `organization_id, user_id, conversation_id, turn, parent_id, parent_call_id, root_id,
  agent_name, agent_version, backend, model, context, sub_agents, idempotency_key, request_digest,
  forked_from, schedule_id, traceparent, is_waiting`;

const insertStatement = (returning: string) => `
  WITH n AS (SELECT * FROM ${NEW_RUNS.sql}),
  r AS (
    INSERT INTO runs (id, head_number, head_hash, head_tag, status, due_at, root_agent_name,
      ${COPIED})
    SELECT run_id, number, hash, tag, 'PENDING', CASE WHEN NOT is_waiting THEN now() END,
      (SELECT root.agent_name FROM runs root WHERE root.id = n.root_id), ${COPIED}
    FROM n
    ON CONFLICT (organization_id, user_id, idempotency_key) WHERE idempotency_key IS NOT NULL
    DO NOTHING
    RETURNING *
  ),
  new_conversations AS (
    INSERT INTO conversations (id, organization_id, user_id, agent_name, context)
    SELECT conversation_id, organization_id, user_id, agent_name, coalesce(context, '{}')
    FROM r WHERE turn = 1
    ON CONFLICT (id) DO UPDATE SET context = excluded.context
  ),
  first_checkpoints AS (
    INSERT INTO checkpoints (${CHECKPOINT_INSERT})
    SELECT ${CHECKPOINT_INSERT} FROM n WHERE run_id IN (SELECT id FROM r)
  )
  SELECT ${returning} FROM r`;

/** The one statement that creates runs. It answers undefined for one whose idempotency key was taken. */
export function runInserter(returning: string) {
  const insert = prepareStatement<RunEntity>(insertStatement(returning));
  return async (manager: EntityManager, runs: NewRun[]): Promise<(RunEntity | undefined)[]> => {
    const rows = await insert(manager, NEW_RUNS.parameters(runs));
    const byId = new Map(rows.map((row) => [row.id, row]));
    for (const { checkpoint, start } of runs) {
      if (byId.has(checkpoint.runId)) await linkFiles(manager, checkpoint.runId, start);
    }
    return runs.map(({ checkpoint }) => byId.get(checkpoint.runId));
  };
}
