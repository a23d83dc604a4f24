import type { Entry, Started, Step } from '../journal/entry';
import { applyAttempt, applyDecision, applyHold, applyResult, cancelCalls } from './fold-calls';
import { callOf, type RunState } from './run-state';

const WORKER_LOST = {
  code: 'worker_lost',
  message: 'The worker stopped before the call answered.',
};

export function fold([start, ...entries]: Entry[]): RunState {
  if (start?.type !== 'started') throw new Error('A journal must begin with its start');
  const state = initialState(start);
  for (const entry of entries) apply(state, entry);
  return state;
}

/** Changes the state in place: a copy for each entry would make a long run quadratic. */
export function apply(state: RunState, entry: Entry): void {
  switch (entry.type) {
    case 'started':
      throw new Error('A run starts only once');
    case 'streamed':
      state.partial.text += entry.text ?? '';
      state.partial.reasoning += entry.reasoning ?? '';
      return;
    case 'step_restarted':
      state.partial = { text: '', reasoning: '' };
      return;
    case 'step_failed':
      state.stepFailures.push(entry.failure);
      return;
    case 'step':
      applyStep(state, entry);
      return;
    case 'attempt':
      applyAttempt(state, entry);
      return;
    case 'result':
      applyResult(state, entry);
      return;
    case 'held':
      applyHold(state, entry);
      return;
    case 'decided':
      applyDecision(state, entry);
      return;
    case 'interrupted':
      callOf(state, entry.callId).phase = { kind: 'unknown', error: WORKER_LOST };
      return;
    case 'call_failed':
      callOf(state, entry.callId).phase = { kind: 'failed', error: entry.error };
      return;
    case 'left_unknown':
      callOf(state, entry.callId).phase = { kind: 'left_unknown' };
      return;
    case 'suspended':
      state.suspension = entry.suspension;
      return;
    case 'resumed':
      state.suspension = undefined;
      return;
    case 'handed_back':
      return;
    case 'completed':
      state.ending = { status: 'COMPLETED' };
      return;
    case 'failed':
      state.ending = { status: 'FAILED', failure: entry.failure };
      return;
    case 'cancelled':
      cancelCalls(state, entry.by);
      state.suspension = undefined;
      state.ending = { status: 'CANCELLED' };
      return;
    case 'retried':
      state.ending = undefined;
      state.stepFailures = [];
      state.stepsBeforeRetry = state.steps.length;
      return;
  }
}

function initialState(start: Started): RunState {
  return {
    start,
    steps: [],
    partial: { text: '', reasoning: '' },
    stepFailures: [],
    stepsBeforeRetry: 0,
    usage: { inputTokens: 0, outputTokens: 0 },
    calls: new Map(),
    holds: new Map(),
  };
}

function applyStep(state: RunState, step: Step): void {
  state.steps.push(step);
  state.partial = { text: '', reasoning: '' };
  state.stepFailures = [];
  state.usage = {
    inputTokens: state.usage.inputTokens + step.usage.inputTokens,
    outputTokens: state.usage.outputTokens + step.usage.outputTokens,
  };
  for (const request of step.calls) {
    state.calls.set(request.id, {
      request,
      phase: { kind: 'requested' },
      attempts: 0,
      unanswered: new Set(),
      errors: 0,
      receipts: [],
    });
  }
}
