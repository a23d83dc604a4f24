import { isRetryable, presentable, type Failure } from '../failure';
import type { Entry } from '../journal/entry';
import type { Rest } from '../journal/journal';
import { callsOf, openHolds, type RunState } from '../state/run-state';
import type { Turn } from './agent';
import { planCall, type PlannedAttempt } from './plan-call';

export type Action =
  /** Entries that follow from the state alone. */
  | { kind: 'record'; entries: Entry[] }
  | { kind: 'ask_model' }
  | { kind: 'call_tools'; attempts: PlannedAttempt[] }
  | { kind: 'rest'; rest: Rest };

export function nextAction(turn: Turn, state: RunState): Action {
  if (state.ending) return { kind: 'rest', rest: { status: state.ending.status } };
  if (state.suspension) return record({ type: 'resumed' });
  if (state.steps.at(-1)?.calls.length === 0) return record({ type: 'completed' });
  return actionForCalls(turn, state) ?? actionForModel(turn, state);
}

/** Calls that need nobody run first. Holds come last, in the checkpoint with which the run rests. */
function actionForCalls(turn: Turn, state: RunState): Action | undefined {
  const plans = callsOf(state, state.steps.at(-1)).map((call) => planCall(turn, state, call));

  const records = plans.filter((plan) => plan.kind === 'record');
  if (records.length > 0) return record(...records.map(({ entry }) => entry));

  const attempts = plans.filter((plan) => plan.kind === 'attempt');
  if (attempts.length > 0) return { kind: 'call_tools', attempts };

  const holds = plans.filter((plan) => plan.kind === 'hold');
  if (holds.length > 0) return record(...holds.map(({ entry }) => entry));

  if (openHolds(state).length > 0) return { kind: 'rest', rest: { status: 'AWAITING_APPROVAL' } };
  return undefined;
}

function actionForModel({ agent }: Turn, state: RunState): Action {
  const failure = finalFailure(state, agent.model.retries);
  if (failure) return fail(failure);
  if (state.steps.length - state.stepsBeforeRetry >= agent.maxSteps) {
    return fail({
      code: 'max_steps',
      message: `The run reached max_steps (${agent.maxSteps}) without an answer. Retry it to allow as many again.`,
    });
  }
  if (state.partial.text || state.partial.reasoning) return record({ type: 'step_restarted' });
  return { kind: 'ask_model' };
}

/** The failure of the step in progress, once it is not to be tried again. */
export function finalFailure({ stepFailures }: RunState, retries: number): Failure | undefined {
  const last = stepFailures.at(-1);
  return last && (!isRetryable(last.code) || stepFailures.length > retries) ? last : undefined;
}

function fail(failure: Failure): Action {
  return record({ type: 'failed', failure: presentable(failure) });
}

function record(...entries: Entry[]): Action {
  return { kind: 'record', entries };
}
