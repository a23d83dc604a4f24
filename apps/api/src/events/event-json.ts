import type { RunEvent } from '@holdpoint/core';

/** An event as GraphQL would give it with every field selected: what is absent is null. */
export function eventJson({ toolCall: call, ...event }: RunEvent) {
  const toolCall = call && {
    ...call,
    result: call.result ?? null,
    error: call.error ? { code: call.error.code, message: call.error.message } : null,
    durationMs: call.durationMs ?? null,
    workspaceLabel: call.workspaceLabel ?? null,
  };
  return { ...event, toolCall: toolCall ?? null };
}
