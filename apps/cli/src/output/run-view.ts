import type { Delay, Run, RunSummary } from '@holdpoint/client';
import { describeCall } from './call-view';
import { describeDecisions } from './decision-view';
import { bold, dim, indented, quoted, styled, table } from './line';
import type { Line, Span } from './line';
import { describeObstacle } from './outcome-view';
import { printableJson } from './printable';
import { count } from './quantities';
import { modelOf, statusOf, usageOf } from './run-words';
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

function section(title: string, lines: Line[]): Line[] {
  return lines.length === 0 ? [] : [[], [bold(title)], ...lines];
}
