import type { Delay, Run, RunStatus, RunSummary } from '@holdpoint/client';
import { describeCall } from './call-view';
import { describeDecisions } from './decision-view';
import { describeOpenHolds } from './hold-view';
import { bold, dim, excerpt, indented, quoted, styled, table, textOf } from './line';
import type { Line, Span, Style } from './line';
import { printableJson } from './printable';
import { age, count } from './quantities';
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

const STATUS_STYLES: Record<RunStatus, Style> = {
  PENDING: 'cyan',
  RUNNING: 'cyan',
  SUSPENDED: 'yellow',
  AWAITING_APPROVAL: 'yellow',
  COMPLETED: 'green',
  FAILED: 'red',
  CANCELLED: 'dim',
};

function statusOf({ status }: Pick<RunSummary, 'status'>): Span {
  return styled(STATUS_STYLES[status], status);
}

function modelOf({ model }: RunSummary): string {
  return model === 'demo' ? 'demo (scripted stand-in)' : model;
}

function usageOf({ stepCount, usage }: Run): string {
  const cost =
    usage.costUsd === null ? [] : [`$${usage.costUsd.toFixed(usage.costUsd < 0.001 ? 6 : 4)}`];
  const tokens = count(usage.inputTokens + usage.outputTokens, 'token');
  return [count(stepCount, 'step'), tokens, ...cost].join(', ');
}

export function runHeading(run: RunSummary): Line {
  return [bold(run.agentName), dim(` on ${modelOf(run)}, run ${run.id}`)];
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
export function answerOf({ output, text }: Run): string {
  return output === null ? text.trimEnd() : printableJson(output, 2);
}

export function runTable(runs: RunSummary[], columns = 200): Line[] {
  const rows: Span[][] = [
    ['RUN', 'STATUS', 'AGENT', 'MODEL', 'CREATED', 'MESSAGE'].map(dim),
    ...runs.map((run) => [
      run.id,
      statusOf(run),
      run.agentName,
      modelOf(run),
      age(run.createdAt),
      run.message,
    ]),
  ];
  return table(rows).map((line, row) => {
    const cells = line.slice(0, -1);
    const room = columns - cells.map(textOf).join('').length;
    const message = runs[row - 1]?.erasedAt ? '(erased)' : runs[row - 1]?.message;
    // A narrow window loses the messages rather than the shape of the table.
    if (room < 12) return cells.slice(0, -1);
    return message === undefined ? line : [...cells, excerpt(message, room - 1)];
  });
}

export function describeRun(
  run: Run,
  delay: Delay | null,
  suggest: Suggest,
  columns?: number,
): Line[] {
  const facts: [string, Span | null][] = [
    ['Run', run.id],
    ['Status', statusOf(run)],
    ['Waiting', delay && DELAYS[delay.reason]],
    ['Next try', delay?.until ?? null],
    ['Agent', `${run.agentName}, version ${run.agentVersion.slice(0, 12)}`],
    ['Model', modelOf(run)],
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
    ['Usage', usageOf(run)],
    ['Context', run.context === null ? null : printableJson(run.context)],
  ];
  const calls = run.toolCalls.map((call) => describeCall(call, columns));
  const children = run.children.map((child) => [child.id, statusOf(child), child.agentName]);
  const answer = answerOf(run);
  return [
    ...table(facts.flatMap(([name, value]) => (value === null ? [] : [[dim(name), value]]))),
    ...section('Message', quoted(run.message)),
    ...section('Tool calls', indented(calls)),
    ...section('Decisions', indented(describeDecisions(run.holds))),
    ...section('Sub-agents', indented(table(children))),
    ...section(run.status === 'COMPLETED' ? 'Answer' : 'Text so far', answer ? quoted(answer) : []),
    ...describeObstacle(run, suggest),
  ];
}

/** The last words about a run: where it stands, and what the reader can do next. */
export function describeOutcome(run: Run, suggest: Suggest): Line[] {
  switch (run.status) {
    case 'COMPLETED':
      return [[statusOf(run), dim(` ${usageOf(run)}, conversation ${run.conversationId}`)]];
    case 'PENDING':
    case 'RUNNING':
      return [[statusOf(run), ' Follow it with ', suggest('runs', 'watch', run.id)]];
    case 'AWAITING_APPROVAL':
      return [
        ...(run.text ? quoted(run.text) : []),
        ...describeObstacle(run, suggest),
        [],
        [statusOf(run), dim(' The run waits on the server, and goes on after a decision.')],
      ];
    case 'SUSPENDED':
    case 'FAILED':
      return describeObstacle(run, suggest);
    case 'CANCELLED':
      return [[statusOf(run), dim(` ${usageOf(run)}`)]];
  }
}

export function describeStuckChild(child: Run, suggest: Suggest): Line[] {
  const heading = [
    'The sub-agent ',
    bold(child.agentName),
    ' cannot go on.',
    dim(` Run ${child.id}`),
  ];
  return [[], heading, ...describeObstacle(child, suggest).slice(1)];
}

function describeObstacle(run: Run, suggest: Suggest): Line[] {
  const remedies: Line[] = [
    ['A run keeps its version of the agent, so a change to the agent file needs a new run.'],
    ['Otherwise, go on from the last checkpoint with ', suggest('runs', 'retry', run.id)],
  ];
  if (run.status === 'FAILED') {
    const heading: Line = [statusOf(run), ` ${run.errorCode ?? ''}`];
    return [[], heading, ...quoted(run.errorMessage ?? ''), ...(run.parent ? [] : remedies)];
  }
  if (run.suspension?.reason === 'CHILD_RUN') {
    const next = suggest('runs', 'watch', run.id);
    return [[], [statusOf(run), ' It waits for its sub-agents. Follow it with ', next]];
  }
  if (run.suspension?.reason === 'BUDGET') {
    const next = [suggest('runs', 'retry', run.id), ` --budget '{"tokens":N,"usd":N}'`];
    return [[], [statusOf(run), ' It has used up its budget. Raise that with ', ...next]];
  }
  if (run.suspension?.reason === 'MONTHLY_LIMIT') {
    const next = 'It goes on next month, or when an operator raises the limit.';
    return [[], [statusOf(run), ` The organization has spent its monthly limit. ${next}`]];
  }
  if (run.suspension) {
    const { reason, missing } = run.suspension;
    const cause = [reason.toLowerCase().replace('_', ' '), missing.join(', ')].filter(Boolean);
    const pointer: Line[] = reason === 'MISSING_TOOLS' ? [["The worker's log has the cause."]] : [];
    return [
      [],
      [statusOf(run), ` ${cause.join(': ')}`],
      ...pointer,
      ['The run goes on by itself once that is there.'],
    ];
  }
  return describeOpenHolds(run, suggest);
}

function section(title: string, lines: Line[]): Line[] {
  return lines.length === 0 ? [] : [[], [bold(title)], ...lines];
}
