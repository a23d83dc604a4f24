/** Why a run waits for a person. */
export const HOLD_KINDS = ['TOOL_CALL', 'IN_DOUBT', 'QUESTION', 'INPUT', 'REPEAT'] as const;
export type HoldKind = (typeof HOLD_KINDS)[number];

/** How a hold ended. */
export const HOLD_OUTCOMES = [
  'APPROVED',
  'DENIED',
  'REPLACED',
  'EXPIRED',
  'CANCELLED',
  'LATE_RESULT',
  'CHILD_ENDED',
  'WITHDRAWN',
] as const;
export type HoldOutcome = (typeof HOLD_OUTCOMES)[number];
