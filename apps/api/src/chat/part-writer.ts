import type { Json } from '@holdpoint/core';
import type { UIMessageChunk } from 'ai';
import type { ShownAnswer } from './chat-shapes';

export type Chunk = UIMessageChunk;
export type Prose = 'text' | 'reasoning';
export type Outcome = { output: Json } | { errorText: string } | 'denied';

interface ShownCall {
  step: number;
  isSettled: boolean;
  hasApproval: boolean;
}

interface CallInput {
  toolCallId: string;
  toolName: string;
  input: Json;
  dynamic?: true;
  /** Unless it is set, `useChat` hands the call to the page's `onToolCall`. */
  providerExecuted: boolean;
}

/** Writes the chunks of one message, and knows which parts the page has made of them. */
export class PartWriter {
  private readonly chunks: Chunk[] = [];
  private readonly calls = new Map<string, ShownCall>();
  private step = 0;
  private open: { kind: Prose; id: string } | undefined;
  private proseCount = 0;

  constructor(shown: ShownAnswer['parts']) {
    for (const { type, toolCallId, state = '', approval } of shown) {
      if (type === 'step-start') this.step++;
      if (toolCallId === undefined) continue;
      const isSettled = state.startsWith('output-');
      this.calls.set(toolCallId, { step: this.step, isSettled, hasApproval: !!approval });
    }
  }

  /** What has been written since the last call. */
  take(): Chunk[] {
    return this.chunks.splice(0);
  }

  write(chunk: Chunk): void {
    this.chunks.push(chunk);
  }

  has(toolCallId: string): boolean {
    return this.calls.has(toolCallId);
  }

  isInStep(toolCallId: string): boolean {
    return this.calls.get(toolCallId)?.step === this.step;
  }

  listUnsettledInStep(): string[] {
    return this.listCallsInStep().flatMap(([id, { isSettled }]) => (isSettled ? [] : id));
  }

  writeText(kind: Prose, delta: string): void {
    if (this.open?.kind !== kind) {
      this.endProse();
      this.leaveSettledStep();
      this.open = { kind, id: `${kind}-${++this.proseCount}` };
      this.write({ type: `${kind}-start`, id: this.open.id });
    }
    this.write({ type: `${kind}-delta`, id: this.open.id, delta });
  }

  endProse(): void {
    if (this.open) this.write({ type: `${this.open.kind}-end`, id: this.open.id });
    this.open = undefined;
  }

  /** The page looks for the call in its last step only, and would add an earlier one again. */
  call(input: CallInput): void {
    const known = this.calls.get(input.toolCallId);
    if (known && known.step !== this.step) return;
    this.endProse();
    if (!known) this.leaveSettledStep();
    const hasApproval = known?.hasApproval ?? false;
    this.calls.set(input.toolCallId, { step: this.step, isSettled: false, hasApproval });
    this.write({ type: 'tool-input-available', ...input });
  }

  requestApproval(toolCallId: string, approvalId: string): void {
    this.write({ type: 'tool-approval-request', toolCallId, approvalId });
  }

  settle(toolCallId: string, outcome: Outcome): void {
    const call = this.calls.get(toolCallId);
    if (!call) return;
    call.isSettled = true;
    if (outcome === 'denied') {
      // The SDK's types promise an `approval` on every denied part.
      if (!call.hasApproval) this.requestApproval(toolCallId, toolCallId);
      this.write({ type: 'tool-output-denied', toolCallId });
    } else if ('output' in outcome) {
      this.write({ type: 'tool-output-available', toolCallId, ...outcome });
    } else {
      this.write({ type: 'tool-output-error', toolCallId, ...outcome });
    }
  }

  startStep(): void {
    this.endProse();
    if (this.step++ > 0) this.write({ type: 'finish-step' });
    this.write({ type: 'start-step' });
  }

  /** `sendAutomaticallyWhen` would post a message that ends on answered calls again and again. */
  endOnNoCall(): void {
    if (this.listCallsInStep().length > 0) this.startStep();
  }

  private leaveSettledStep(): void {
    const isOver = this.listCallsInStep().length > 0 && this.listUnsettledInStep().length === 0;
    if (isOver || this.step === 0) this.startStep();
  }

  private listCallsInStep(): [string, ShownCall][] {
    return [...this.calls].filter(([, { step }]) => step === this.step);
  }
}
