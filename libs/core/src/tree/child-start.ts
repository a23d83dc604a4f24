import type { Delegated, Started } from '../journal/entry';

/** A child acts for the same member, with the same context, as the run that called it. */
export function childStart(parent: { id: string; start: Started }, call: Delegated): Started {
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
