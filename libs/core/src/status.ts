import { RUN_ACTIONS, type RunAction, type RunStatus } from '@holdpoint/contract';

export { RUN_STATUSES, type RunStatus } from '@holdpoint/contract';

const TRANSITIONS: Record<RunStatus, readonly RunStatus[]> = {
  PENDING: ['RUNNING', 'CANCELLED'],
  RUNNING: ['PENDING', 'AWAITING_APPROVAL', 'SUSPENDED', 'COMPLETED', 'FAILED', 'CANCELLED'],
  AWAITING_APPROVAL: ['PENDING', 'SUSPENDED', 'CANCELLED'],
  SUSPENDED: ['PENDING', 'AWAITING_APPROVAL', 'CANCELLED'],
  FAILED: ['PENDING'],
  COMPLETED: [],
  CANCELLED: [],
};

export function canTransition(from: RunStatus, to: RunStatus): boolean {
  return TRANSITIONS[from].includes(to);
}

/** A finished run can no longer be cancelled, and frees its conversation for the next turn. */
export function isFinished(status: RunStatus): boolean {
  return !canTransition(status, 'CANCELLED');
}

interface RunFacts {
  status: RunStatus;
  /** The reason, for a run that is suspended. */
  suspendedFor?: string;
  isSubAgent: boolean;
  isWaiting: boolean;
  isErased: boolean;
}

/** A retry cannot shorten these suspensions. */
const SELF_ENDING = ['CHILD_RUN', 'PAUSED'];

const ACTIONS: Record<RunAction, (run: RunFacts) => boolean> = {
  RETRY: ({ status, suspendedFor, isSubAgent, isErased }) =>
    suspendedFor
      ? !SELF_ENDING.includes(suspendedFor)
      : status === 'FAILED' && !isSubAgent && !isErased,
  FORK: ({ isSubAgent, isWaiting, isErased }) => !isSubAgent && !isWaiting && !isErased,
  CANCEL: ({ status }) => !isFinished(status),
};

/** What a run's state allows, whoever asks. */
export function listRunActions(run: RunFacts): RunAction[] {
  return RUN_ACTIONS.filter((action) => ACTIONS[action](run));
}
