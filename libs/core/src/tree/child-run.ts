import type { ChildReported, Delegated, Started } from '../journal/entry';
import type { Hold } from '../journal/hold';
import type { Ending } from '../journal/progress';
import { toCanonicalJson } from '../json';
import { findSuspension } from '../state/resting-status';
import { callOf, type RunState } from '../state/run-state';
import { getLatestText } from '../state/views';
import { listWrites } from '../writes/run-writes';

/** A child acts for the same member, with the same context, as the run that called it. */
export function buildChildStart(parent: { id: string; start: Started }, call: Delegated): Started {
  const { user, conversationId, context, subAgents, parent: above } = parent.start;
  return {
    type: 'started',
    user,
    conversationId,
    turn: 1,
    ...call.choice,
    subAgents,
    message: call.arguments.input,
    context,
    allowance: call.allowance,
    parent: {
      runId: parent.id,
      callId: call.callId,
      rootId: above?.rootId ?? parent.id,
      depth: (above?.depth ?? 0) + 1,
    },
  };
}

/**
 * What a parent does not yet know of its child. Copying it into the parent's own record keeps the
 * parent's state, status and events a function of that record alone.
 */
export function buildChildReport(
  parent: RunState,
  child: { id: string; callId: string; state: RunState },
): ChildReported | undefined {
  const { id, callId, state } = child;
  const call = callOf(parent, callId);
  const isAwaited = call.phase.kind === 'delegated';
  const holds = [...(isAwaited ? state.holds.values() : [])]
    .map((hold): Hold => ({
      ...hold,
      child: { runId: id, agentName: state.start.agent.name, ...hold.child, callId },
    }))
    .filter((hold) => areDifferent(hold, parent.holds.get(hold.holdId)));
  const outcome = isAwaited && state.ending ? toOutcome(state, state.ending) : undefined;

  const writes = state.ending && listWrites(state);
  const isOutOfBudget = findSuspension(state)?.reason === 'BUDGET' || undefined;
  const news = { usage: state.usage, writes, isOutOfBudget };
  const { usage, writes: knownWrites, isOutOfBudget: wasOutOfBudget } = call.child ?? {};
  const known = { usage, writes: knownWrites, isOutOfBudget: wasOutOfBudget };
  if (holds.length === 0 && !outcome && !areDifferent(news, known)) return undefined;
  return { type: 'child_reported', callId, holds, outcome, ...news };
}

function toOutcome(state: RunState, ending: Ending): ChildReported['outcome'] {
  switch (ending.status) {
    case 'COMPLETED':
      return { kind: 'succeeded', result: ending.output ?? getLatestText(state) };
    case 'FAILED':
      return { kind: 'failed', error: ending.failure };
    case 'CANCELLED':
      return {
        kind: 'failed',
        error: { code: 'cancelled', message: 'The sub-agent was cancelled.' },
      };
  }
}

function areDifferent(a: unknown, b: unknown): boolean {
  return toCanonicalJson(a) !== toCanonicalJson(b ?? null);
}
