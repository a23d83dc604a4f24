import { isFinished, type RunEvent, type ToolCallView } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { type ChatHold, describeHold, isApproval, standInId } from './chat-holds';
import type { AnswerMetadata, ShownAnswer } from './chat-shapes';
import { type Chunk, type Outcome, PartWriter, type Prose } from './part-writer';

type Run = Pick<RunEntity, 'id' | 'status' | 'suspension' | 'errorMessage'>;

/** Turns a run's events into the chunks of one assistant message, after those that a page has. */
export class AnswerTranslator {
  /** Whether the run has ended, or waits for nobody but the reader. */
  isOver = false;
  private readonly parts: PartWriter;
  private sequence: number;
  /** Held back until the reader has caught up, since a restart of the step would void them. */
  private deltas: { kind: Prose; text: string }[] = [];
  private hasShownStep = false;

  constructor(runId: string, shown?: ShownAnswer) {
    this.parts = new PartWriter(shown?.parts ?? []);
    this.sequence = shown?.metadata?.sequence ?? 0;
    this.parts.write({ type: 'start', messageId: runId });
  }

  push(events: RunEvent[]): Chunk[] {
    for (const event of events.filter(({ sequence }) => sequence > this.sequence)) {
      this.sequence = event.sequence;
      this.translate(event);
    }
    return this.parts.take();
  }

  /** To be called whenever every event so far has been pushed. */
  catchUp(run: Run, holds: ChatHold[]): Chunk[] {
    this.showDeltas();
    // While others decide, the stream stays open, so that the page goes on without a reload.
    const isReadersTurn = holds.length > 0 && holds.every(({ isYours }) => isYours);
    if (holds.length > 0) this.parts.endProse();
    if (isReadersTurn) this.ask(holds);
    else for (const hold of holds) this.showWaiting(hold);
    if (isFinished(run.status)) this.parts.endOnNoCall();

    const messageMetadata: AnswerMetadata = {
      runId: run.id,
      sequence: this.sequence,
      status: run.status,
      suspension: run.suspension,
      holds: holds.map(describeHold),
      error: run.status === 'FAILED' ? (run.errorMessage ?? 'The run failed.') : null,
    };
    this.parts.write({ type: 'message-metadata', messageMetadata });
    this.isOver = isReadersTurn || isFinished(run.status);
    if (this.isOver) this.finish(messageMetadata);
    return this.parts.take();
  }

  private translate({ type, payload, toolCall }: RunEvent): void {
    if (type === 'text_delta' || type === 'reasoning_delta') {
      const kind = type === 'text_delta' ? 'text' : 'reasoning';
      this.deltas.push({ kind, text: payload.text as string });
    } else if (type === 'step_restarted') {
      this.restartStep();
    } else if (toolCall) {
      this.showDeltas();
      this.hasShownStep = false;
      if (type === 'approval_decided') this.settleStandIn(payload);
      if (type === 'tool_call_started') this.showCall(toolCall);
      else if (type.startsWith('tool_call_')) this.settleCall(toolCall);
      else if (type === 'approval_decided' && this.parts.has(toolCall.id)) this.showCall(toolCall);
    }
  }

  private showDeltas(): void {
    for (const { kind, text } of this.deltas) this.parts.prose(kind, text);
    this.hasShownStep ||= this.deltas.length > 0;
    this.deltas = [];
  }

  /** The protocol cannot take text back, so what was sent is marked. */
  private restartStep(): void {
    this.deltas = [];
    if (!this.hasShownStep) return;
    this.hasShownStep = false;
    this.parts.endProse();
    this.parts.write({ type: 'data-step-restarted', data: {} });
    this.parts.startStep();
  }

  private showCall({ id: toolCallId, name: toolName, arguments: input }: ToolCallView): void {
    this.parts.call({ toolCallId, toolName, input, providerExecuted: true });
  }

  private settleCall(call: ToolCallView): void {
    if (!this.parts.has(call.id)) this.showCall(call);
    this.parts.settle(call.id, outcomeOf(call));
  }

  private settleStandIn({ toolCallId: holdId, outcome = null }: RunEvent['payload']): void {
    const shown = outcome === 'denied' ? 'denied' : { output: { outcome } };
    this.parts.settle(standInId(holdId as string), shown);
  }

  /** A hold of the reader's own gets its part when they are asked. */
  private showWaiting({ isYours, child, callId, toolName, arguments: input }: ChatHold): void {
    if (isYours || child || callId === undefined || toolName === undefined) return;
    this.parts.call({ toolCallId: callId, toolName, input, providerExecuted: true });
  }

  /** A page sends its responses once every call of the last step has one, or has ended. */
  private ask(holds: ChatHold[]): void {
    const asked = holds.flatMap(({ callId, holdId }) => [callId, standInId(holdId)]);
    if (this.parts.unsettledInStep().some((id) => !asked.includes(id))) this.parts.startStep();
    for (const { holdId, kind, child, callId = holdId, toolName = '', arguments: input } of holds) {
      const isOutOfReach = this.parts.has(callId) && !this.parts.isInStep(callId);
      const isStandIn = child !== undefined || isOutOfReach;
      const part = isStandIn
        ? ({ toolCallId: standInId(holdId), dynamic: true } as const)
        : { toolCallId: callId };
      this.parts.call({ ...part, toolName, input, providerExecuted: kind !== 'QUESTION' });
      if (isApproval({ kind })) this.parts.requestApproval(part.toolCallId, holdId);
    }
  }

  private finish({ status, error }: AnswerMetadata): void {
    this.parts.endProse();
    this.parts.write({ type: 'finish-step' });
    if (error !== null) this.parts.write({ type: 'error', errorText: error });
    else if (status === 'CANCELLED') this.parts.write({ type: 'abort' });
    else
      this.parts.write({
        type: 'finish',
        finishReason: status === 'COMPLETED' ? 'stop' : 'tool-calls',
      });
  }
}

function outcomeOf({ status, result = null, error }: ToolCallView): Outcome {
  if (status === 'SUCCEEDED') return { output: result };
  if (status === 'DENIED') return 'denied';
  if (status === 'IN_DOUBT') return { errorText: 'Nobody knows whether the call took effect.' };
  return { errorText: error?.message ?? 'The call was cancelled.' };
}
