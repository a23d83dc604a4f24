import type { TracingSettings } from '@holdpoint/config';
import type { Hold, Journal } from '@holdpoint/core';
import type { Tracing } from './sdk';

let started: Tracing | undefined;

/** Undefined unless traces are configured. */
export function getTracing(): Tracing | undefined {
  return started;
}

/** The SDK is loaded only here, and only if there is somewhere to send traces. */
export async function startTracing(
  settings: TracingSettings | undefined,
  service: string,
): Promise<void> {
  if (settings) started = await (await import('./sdk.js')).Tracing.start(settings, service);
}

interface TracedRun {
  id: string;
  organizationId: string;
  conversationId: string;
  traceparent: string | null;
}

const toAttributes = ({ id, organizationId, conversationId }: TracedRun) => ({
  'holdpoint.run.id': id,
  'holdpoint.organization.id': organizationId,
  'gen_ai.conversation.id': conversationId,
});

/** What a new run keeps, so that every process that works on it adds to the same trace. */
export function createRunTraceparent(runId: string): string | undefined {
  const traces = getTracing();
  if (!traces) return undefined;
  const span = traces.begin('start_run', {
    parent: traces.traceparent,
    kind: 'PRODUCER',
    attributes: { 'holdpoint.run.id': runId },
  });
  traces.end(span);
  return traces.toTraceparent(span);
}

/** One stretch of a run on one worker. No span stays open while the run rests. */
export function traceActivation(
  run: TracedRun,
  journal: Journal,
  work: () => Promise<void>,
): Promise<void> {
  const traces = getTracing();
  if (!traces) return work();
  const { agent, model } = journal.state.start;
  const span = traces.begin(`invoke_agent ${agent.name}`, {
    parent: run.traceparent,
    attributes: {
      ...toAttributes(run),
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': agent.name,
      'gen_ai.agent.version': agent.version,
      'gen_ai.request.model': model,
    },
  });
  return traces.runInSpan(span, work).then(
    () => {
      const { ending } = journal.state;
      traces.end(span, ending?.status === 'FAILED' ? ending.failure.code : undefined);
    },
    (error: unknown) => {
      traces.end(span, 'broke_off');
      throw error;
    },
  );
}

/** The whole wait, sent by whichever process settles the hold, and linked to the request that did. */
export function traceHold(run: TracedRun, hold: Hold): void {
  const traces = getTracing();
  if (!traces || !run.traceparent) return;
  const span = traces.begin(hold.toolName ? `hold ${hold.toolName}` : 'hold', {
    parent: run.traceparent,
    link: traces.traceparent,
    startTime: new Date(hold.openedAt ?? Date.now()),
    attributes: {
      ...toAttributes(run),
      'gen_ai.tool.name': hold.toolName,
      'gen_ai.tool.call.id': hold.callId,
      'holdpoint.hold.kind': hold.kind,
      'holdpoint.hold.outcome': hold.settlement?.kind,
    },
  });
  traces.end(span);
}
