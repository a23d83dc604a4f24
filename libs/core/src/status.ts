import type { RunStatus } from '@holdpoint/contract';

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
