import { NO_USAGE } from '../agent/usage';
import type { Compacted, Started } from '../journal/entry';
import type { Call, RunState, SettledPhase, StepState } from '../state/run-state';

/** Where a fork came from, and all that it needs of there, so that it stands on its own record. */
export interface Fork {
  runId: string;
  afterStep: number;
  /** Numbered up to 0, because the fork is turn 1. */
  earlier: CopiedTurn[];
  /** The steps that the fork goes on from, unless it has a message of its own. */
  continued?: CopiedProgress;
}

/** It holds no hold, decision, key or child run, so there is nothing in it to act on. */
export interface CopiedProgress {
  steps: StepState[];
  calls: CopiedCall[];
  compaction?: Compacted;
}

export interface CopiedCall extends Omit<Call, 'phase' | 'unanswered'> {
  phase: SettledPhase;
  unanswered: number[];
}

export interface CopiedTurn
  extends
    CopiedProgress,
    Pick<Started, 'turn' | 'backend' | 'model' | 'message' | 'files'>,
    Pick<RunState, 'partial' | 'ending' | 'admission' | 'wasAnswered'> {}

export function restoreProgress({ steps, calls, compaction }: CopiedProgress) {
  return {
    // The fold changes steps and calls in place, and the entry must stay as it was recorded.
    steps: steps.map((step) => ({ ...step })),
    stepsBeforeRetry: steps.length,
    compaction,
    usage: NO_USAGE,
    calls: new Map<string, Call>(
      calls.map((call) => [call.request.id, { ...call, unanswered: new Set(call.unanswered) }]),
    ),
    providerIds: new Set(calls.flatMap(({ request }) => request.providerId ?? [])),
  } satisfies Partial<RunState>;
}
