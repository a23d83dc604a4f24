import type { EventBody } from '@holdpoint/contract';
import type { RunEvent } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';

/** An empty message and the run's end. A reader that was already told some events gets only the end. */
export function buildErasedEvents(run: RunEntity, told: number): RunEvent[] {
  const opening: EventBody[] =
    told === 0 ? [{ type: 'user_message', payload: { text: '', erased: true } }] : [];
  return [...opening, toEndingEvent(run)].map((body, index) => ({
    sequence: told + index + 1,
    ...body,
    toolCall: null,
    createdAt: body.type === 'user_message' ? run.createdAt : (run.finishedAt ?? run.updatedAt),
  }));
}

function toEndingEvent({
  status,
  errorCode,
  inputTokens,
  outputTokens,
  costUsd,
}: RunEntity): EventBody {
  if (status === 'CANCELLED')
    return { type: 'response_cancelled', payload: { text: '', erased: true } };
  if (status === 'FAILED') {
    const payload = { code: errorCode ?? '', message: 'The run was erased.', retryable: false };
    return { type: 'response_failed', payload: { ...payload, erased: true } };
  }
  const usage = { inputTokens, outputTokens, costUsd };
  return {
    type: 'response_completed',
    payload: { text: '', output: null, usage, reasoning_items: [], erased: true },
  };
}
