import type { RunEvent } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';

type Draft = Pick<RunEvent, 'type' | 'payload'>;

/** An empty message and the run's end. A reader that was already told some events gets only the end. */
export function erasedEvents(run: RunEntity, told: number): RunEvent[] {
  const opening: Draft[] = told === 0 ? [{ type: 'user_message', payload: { text: '' } }] : [];
  return [...opening, endingOf(run)].map(({ type, payload }, index) => ({
    sequence: told + index + 1,
    type,
    payload: { ...payload, erased: true },
    createdAt: type === 'user_message' ? run.createdAt : (run.finishedAt ?? run.updatedAt),
  }));
}

function endingOf({ status, errorCode, inputTokens, outputTokens, costUsd }: RunEntity): Draft {
  if (status === 'CANCELLED') return { type: 'response_cancelled', payload: { text: '' } };
  if (status === 'FAILED') {
    const payload = { code: errorCode, message: 'The run was erased.', retryable: false };
    return { type: 'response_failed', payload };
  }
  const usage = { inputTokens, outputTokens, costUsd };
  return {
    type: 'response_completed',
    payload: { text: '', output: null, usage, reasoning_items: [] },
  };
}
