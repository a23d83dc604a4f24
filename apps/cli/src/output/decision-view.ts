import type { HoldRecord } from '@holdpoint/client';
import { describeEdit } from './edit-view';
import { holdName } from './hold-view';
import { dim, indented, quoted, styled, type Line, type Span } from './line';
import { printableJson } from './printable';

type Vote = HoldRecord['decisions'][number];

const OUTCOMES: Record<NonNullable<HoldRecord['outcome']>, Span> = {
  APPROVED: styled('green', 'approved'),
  DENIED: styled('red', 'denied'),
  REPLACED: styled('yellow', 'changed, and held anew'),
  EXPIRED: styled('red', 'expired'),
  CANCELLED: dim('cancelled'),
  WITHDRAWN: dim('withdrawn, as the database had lost nothing'),
  LATE_RESULT: dim('settled by its late result'),
  CHILD_ENDED: dim('closed when its sub-agent ended'),
};

/** Who decided what, on each hold that was voted on or has ended. */
export function describeDecisions(holds: HoldRecord[]): Line[] {
  return holds
    .filter(({ outcome, decisions }) => outcome !== null || decisions.length > 0)
    .flatMap((hold) => [
      [
        holdName(hold),
        ' ',
        hold.outcome ? OUTCOMES[hold.outcome] : styled('yellow', 'not settled'),
        dim(` ${hold.toolCallId}`),
      ],
      ...indented(hold.decisions.flatMap((vote) => describeVote(vote, hold))),
    ]);
}

function describeVote(vote: Vote, hold: HoldRecord): Line[] {
  const details: Line[] = [
    ...(vote.arguments === null ? [] : describeEdit(hold.arguments, vote.arguments)),
    ...(vote.result === null ? [] : [[`result: ${printableJson(vote.result)}`]]),
    ...(vote.reason ? quoted(vote.reason) : []),
  ];
  return [[`${vote.approved ? 'Approved' : 'Denied'} by ${vote.by.email}`], ...indented(details)];
}
