import type { HoldAction, HoldKind } from '@holdpoint/contract';
import type { Hold } from '../journal/hold';

const ACTIONS: Record<HoldKind, (hold: Hold) => HoldAction[]> = {
  TOOL_CALL: ({ editing }) => (editing ? ['APPROVE', 'EDIT', 'DENY'] : ['APPROVE', 'DENY']),
  REPEAT: ({ editing }) => (editing ? ['REPEAT', 'EDIT', 'DENY'] : ['REPEAT', 'DENY']),
  INPUT: () => ['APPROVE', 'DENY'],
  QUESTION: () => ['ANSWER', 'DECLINE'],
  IN_DOUBT: ({ sent, result }) => {
    const refusal = sent ? 'LEAVE_UNKNOWN' : 'DENY';
    // Once a result is recorded, a bare approval confirms it and can no longer mean "send it".
    if (result !== undefined) return ['CONFIRM_RESULT', refusal];
    return ['RECORD_RESULT', sent ? 'RESEND' : 'SEND', refusal];
  },
};

/** What an approver can do, in the order to offer it. Decisions are validated against this too. */
export function listHoldActions(hold: Hold): HoldAction[] {
  return ACTIONS[hold.kind](hold);
}

export function hasAction(hold: Hold, ...anyOf: HoldAction[]): boolean {
  return listHoldActions(hold).some((action) => anyOf.includes(action));
}
