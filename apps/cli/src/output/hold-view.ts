import type { Hold, WaitingRun } from '@holdpoint/client';
import { bold, dim, indented, linesOf, quoted, styled, table, type Line, type Span } from './line';
import { printableJson } from './printable';
import type { Suggest } from './suggestion';

const HEADINGS: Record<Hold['kind'], string> = {
  TOOL_CALL: 'needs approval',
  IN_DOUBT: 'is in doubt: it was sent, and nobody knows whether it took effect',
  QUESTION: 'asks a question',
  INPUT: 'needs approval before the model reads it',
};

/** The arguments are never shortened: they are what the reader decides on. */
export function describeHold(hold: Hold, heading: Line = waitingHeading(hold)): Line[] {
  const approvers = hold.approvedBy.map(({ email }) => email).join(', ') || 'nobody yet';
  const details: Line[] = [
    ...(hold.reason ? quoted(hold.reason) : []),
    ...(hold.arguments === null ? [] : linesOf(printableJson(hold.arguments, 2))),
    ...(hold.approvalsNeeded > 1 || hold.approvedBy.length > 0
      ? [[dim(`Approvals needed: ${hold.approvalsNeeded}. Approved by ${approvers}.`)]]
      : []),
    ...(hold.expiresAt ? [[dim(`Expires at ${hold.expiresAt}.`)]] : []),
  ];
  return [heading, ...indented(details)];
}

export function holdName({ toolName }: Hold): Span {
  return bold(toolName ?? 'The message');
}

/** Each open hold, with the commands that decide that hold and no later one. */
export function describeOpenHolds(run: WaitingRun, suggest: Suggest): Line[] {
  return run.pendingApprovals.flatMap((hold) => [
    [],
    ...describeHold(hold),
    [],
    ...indented(
      hold.viewerCanDecide
        ? table(choices(run, hold, suggest))
        : [[dim('It waits for someone else to decide.')]],
    ),
  ]);
}

function waitingHeading(hold: Hold): Line {
  const mark = hold.kind === 'IN_DOUBT' ? '? ' : '● ';
  return [styled('yellow', mark), holdName(hold), ` ${HEADINGS[hold.kind]}`];
}

function choices({ id }: WaitingRun, hold: Hold, suggest: Suggest): Span[][] {
  const approve = ['approve', id, '--call', hold.toolCallId];
  const deny = suggest('deny', id, '--call', hold.toolCallId);
  if (hold.kind === 'IN_DOUBT') {
    return [
      ['It took effect', suggest(...approve, '--result', '{"ok":true}')],
      ['Send it again', suggest(...approve)],
      ['Leave it unknown', deny],
    ];
  }
  return [
    hold.kind === 'QUESTION'
      ? ['Answer', suggest(...approve, '--result', '"your answer"')]
      : ['Approve', suggest(...approve)],
    [hold.kind === 'QUESTION' ? 'Decline' : 'Deny', deny],
  ];
}
