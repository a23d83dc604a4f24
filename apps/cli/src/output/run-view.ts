import type { Delay, HoldRecord, Run, RunSummary } from '@holdpoint/client';
import { describeCall } from './call-view';
import { describeEdit } from './edit-view';
import { formatHoldName } from './hold-view';
import {
  bold,
  dim,
  indentLines,
  type Line,
  quoteText,
  type Span,
  styled,
  formatTable,
} from './line';
import { describeObstacle } from './outcome-view';
import { toPrintableJson } from './printable';
import { count } from './quantities';
import { formatModel, formatStatus, formatUsage } from './run-words';
import type { Suggest } from './suggestion';

const DELAYS: Record<Delay['reason'], string> = {
  QUEUE: 'in the queue',
  EARLIER_TURN: 'an earlier message in its conversation is unfinished',
  CONCURRENCY_LIMIT: 'the organization is at its limit of concurrent runs',
  NO_WORKER: 'no worker is running',
  MODEL_FAILURE: 'the model did not answer',
  BACKEND_PAUSED: "the model's provider is limiting requests",
  WORKER_LOST: 'its worker stopped unexpectedly',
};

export function runHeading(run: RunSummary): Line {
  return [bold(run.agentName), dim(` on ${formatModel(run)}, run ${run.id}`)];
}

export function describeLeftOutTurns({ turnsLeftOut }: Run): Line[] {
  if (turnsLeftOut === 0) return [];
  const turns = count(turnsLeftOut, 'earlier turn');
  return [
    [styled('yellow', `The model is not sent ${turns} that another backend ran.`)],
    [dim('To share turns between backends, put "history: shared" in the agent file.')],
  ];
}

/** The checked `output` where there is one, since the model's text may wrap it in other words. */
export function formatAnswer({ output, text }: Run): string {
  return output === null ? text.trimEnd() : toPrintableJson(output, 2);
}

export function describeRun(
  run: Run,
  delay: Delay | null,
  suggest: Suggest,
  columns?: number,
): Line[] {
  const facts: [string, Span | null][] = [
    ['Run', run.id],
    ['Status', formatStatus(run)],
    ['Waiting', delay && DELAYS[delay.reason]],
    ['Next try', delay?.until ?? null],
    ['Agent', `${run.agentName}, version ${run.agentVersion.slice(0, 12)}`],
    ['Model', formatModel(run)],
    ['Backend', run.backend],
    [
      'Left out',
      run.turnsLeftOut > 0 ? `${count(run.turnsLeftOut, 'turn')} of other backends` : null,
    ],
    ['Called by', run.parent?.id ?? null],
    ['Conversation', run.conversationId],
    ['Created', `${run.createdAt} by ${run.startedBy.email}`],
    ['Finished', run.finishedAt],
    ['Erased', run.erasedAt],
    ['Usage', formatUsage(run)],
    ['Context', run.context === null ? null : toPrintableJson(run.context)],
  ];
  const calls = run.toolCalls.map((call) => describeCall(call, columns));
  const children = run.children.map((child) => [child.id, formatStatus(child), child.agentName]);
  const answer = formatAnswer(run);
  return [
    ...formatTable(facts.flatMap(([name, value]) => (value === null ? [] : [[dim(name), value]]))),
    ...formatSection('Message', quoteText(run.message)),
    ...formatSection('Tool calls', indentLines(calls)),
    ...formatSection('Decisions', indentLines(describeDecisions(run.holds))),
    ...formatSection('Sub-agents', indentLines(formatTable(children))),
    ...formatSection(
      run.status === 'COMPLETED' ? 'Answer' : 'Text so far',
      answer ? quoteText(answer) : [],
    ),
    ...describeObstacle(run, suggest),
  ];
}

function formatSection(title: string, lines: Line[]): Line[] {
  return lines.length === 0 ? [] : [[], [bold(title)], ...lines];
}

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
function describeDecisions(holds: HoldRecord[]): Line[] {
  return holds
    .filter(({ outcome, decisions }) => outcome !== null || decisions.length > 0)
    .flatMap((hold) => [
      [
        formatHoldName(hold),
        ' ',
        hold.outcome ? OUTCOMES[hold.outcome] : styled('yellow', 'not settled'),
        dim(` ${hold.toolCallId}`),
      ],
      ...indentLines(hold.decisions.flatMap((vote) => describeVote(vote, hold))),
    ]);
}

function describeVote(vote: Vote, hold: HoldRecord): Line[] {
  const details: Line[] = [
    ...(vote.arguments === null ? [] : describeEdit(hold.arguments, vote.arguments)),
    ...(vote.result === null ? [] : [[`result: ${toPrintableJson(vote.result)}`]]),
    ...(vote.reason ? quoteText(vote.reason) : []),
  ];
  return [
    [`${vote.approved ? 'Approved' : 'Denied'} by ${vote.by.email}`],
    ...indentLines(details),
  ];
}
