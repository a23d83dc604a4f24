import type { RunEvent, ToolCallView, Usage } from '@holdpoint/core';
import { type Elicitation, type Item, secondsOf, type Session } from './responses';
import { elicitationOf, type ShownHold } from './elicitations';
import { elicitationId, placeId } from './ids';

export interface SessionEvent {
  type: string;
  [field: string]: unknown;
}

interface Turn {
  id: string;
  conversationId: string;
  agentName: string;
  createdAt: Date;
}

/** Readers of Omnigent's streams and item lists look for the fields of `data` on the item itself. */
export function flattened(item: Item) {
  return { ...item, ...item.data };
}

export function statusEvent(turn: Turn, status: Session['status'], more = {}): SessionEvent {
  const ids = { conversation_id: turn.conversationId, response_id: turn.id };
  return { type: 'session.status', ...ids, status, ...more };
}

/**
 * Tells one run's events, given in order, as a session's. Snapshots and streams both come from it,
 * so they agree on every item and id.
 */
export class TurnTranslator {
  readonly items: Item[] = [];
  readonly elicitations = new Map<string, Elicitation>();
  private readonly listedCalls = new Set<string>();
  private draft: { begun: RunEvent; text: string } | undefined;

  constructor(private readonly turn: Turn) {}

  push(event: RunEvent): SessionEvent[] {
    const { payload } = event;
    const text = typeof payload.text === 'string' ? payload.text : '';
    switch (event.type) {
      case 'user_message': {
        const content = [{ type: 'input_text' as const, text }];
        this.items.push(this.item({ ...event, sequence: 0 }, 'message', { role: 'user', content }));
        return [
          statusEvent(this.turn, 'running'),
          { type: 'response.created', response: this.response('in_progress') },
          { type: 'response.in_progress', response: this.response('in_progress') },
        ];
      }
      case 'reasoning_delta':
        return [{ type: 'response.reasoning_text.delta', delta: text }];
      case 'text_delta': {
        this.draft ??= { begun: event, text: '' };
        this.draft.text += text;
        const id = this.idOf(this.draft.begun);
        return [{ type: 'response.output_text.delta', delta: text, message_id: id }];
      }
      case 'step_restarted':
        return this.withdrawDraft();
      case 'tool_call_started':
        return this.listCall(event);
      case 'tool_call_completed':
      case 'tool_call_failed':
        return [...this.listCall(event), ...this.listOutput(event)];
      case 'approval_requested':
        return [...this.listCall(event), ...this.ask(payload as unknown as ShownHold)];
      case 'approval_decided':
        return payload.outcome === 'counted' ? [] : this.settle(payload.toolCallId as string);
      case 'run_suspended':
        return [statusEvent(this.turn, 'running', { blocked_on: payload.reason })];
      case 'run_resumed':
        return [statusEvent(this.turn, 'running')];
      case 'history_compacted':
        return [];
      case 'response_completed':
        return this.end('completed', event, { usage: usageOf(payload.usage as unknown as Usage) });
      case 'response_failed':
        return this.end('failed', event, {
          error: { code: payload.code, message: payload.message },
        });
      case 'response_cancelled':
        return this.end('cancelled', event);
    }
  }

  private ask(hold: ShownHold): SessionEvent[] {
    const request = elicitationOf(this.turn.id, hold);
    this.elicitations.set(request.elicitation_id, request);
    return this.elicitations.size > 1 ? [request] : [statusEvent(this.turn, 'waiting'), request];
  }

  private settle(holdId: string): SessionEvent[] {
    const id = elicitationId(this.turn.id, holdId);
    this.elicitations.delete(id);
    const resolved = { type: 'response.elicitation_resolved', elicitation_id: id };
    return this.elicitations.size > 0 ? [resolved] : [resolved, statusEvent(this.turn, 'running')];
  }

  private listCall(event: RunEvent): SessionEvent[] {
    const call = event.toolCall;
    if (!call || this.listedCalls.has(call.id)) return [];
    this.listedCalls.add(call.id);
    const data = {
      name: call.name,
      arguments: JSON.stringify(call.arguments),
      call_id: call.id,
      model: this.turn.agentName,
    };
    const item = this.item(event, 'function_call', data);
    return [...this.listDraft('completed'), this.list(item)];
  }

  private listOutput(event: RunEvent): SessionEvent[] {
    if (!event.toolCall) return [];
    const data = { call_id: event.toolCall.id, output: outputOf(event.toolCall) };
    const item = this.item(event, 'function_call_output', data);
    // One event lists both the call and its output when the call was refused unsent.
    return [this.list({ ...item, id: `${item.id}_output` })];
  }

  private listDraft(status: Item['status']): SessionEvent[] {
    const message = this.takeDraft(status);
    return message ? [this.list(message)] : [];
  }

  /** The protocol cannot take deltas back. Their message ends empty, and is never listed. */
  private withdrawDraft(): SessionEvent[] {
    if (this.draft) this.draft.text = '';
    const message = this.takeDraft('incomplete');
    return message ? [itemDone(message)] : [];
  }

  private takeDraft(status: Item['status']): Item | undefined {
    if (!this.draft) return undefined;
    const { begun, text } = this.draft;
    this.draft = undefined;
    const message = this.item(begun, 'message', {
      role: 'assistant',
      content: text ? [{ type: 'output_text', text }] : [],
      model: this.turn.agentName,
      ...(status === 'incomplete' && { interrupted: true }),
    });
    return { ...message, status };
  }

  private end(status: string, { createdAt }: RunEvent, more = {}): SessionEvent[] {
    const message = this.listDraft(status === 'completed' ? 'completed' : 'incomplete');
    const output = this.items.slice(1).map(flattened);
    const response = { ...this.response(status), completed_at: secondsOf(createdAt), output };
    return [...message, { type: `response.${status}`, response: { ...response, ...more } }];
  }

  private response(status: string) {
    const { id, agentName, conversationId, createdAt } = this.turn;
    return {
      id,
      object: 'response',
      status,
      model: agentName,
      conversation: { id: conversationId },
      created_at: secondsOf(createdAt),
    };
  }

  private list(item: Item): SessionEvent {
    this.items.push(item);
    return itemDone(item);
  }

  private item(begun: RunEvent, type: Item['type'], data: Item['data']): Item {
    return {
      id: this.idOf(begun),
      type,
      status: 'completed',
      response_id: this.turn.id,
      created_at: secondsOf(begun.createdAt),
      data,
    };
  }

  private idOf({ sequence }: RunEvent): string {
    return placeId({ runId: this.turn.id, sequence });
  }
}

function itemDone(item: Item): SessionEvent {
  return { type: 'response.output_item.done', item: flattened(item) };
}

function outputOf({ status, result, error }: ToolCallView): string {
  if (status === 'SUCCEEDED') return typeof result === 'string' ? result : JSON.stringify(result);
  if (status === 'IN_DOUBT') return 'Nobody knows whether this call took effect.';
  if (error) return `Error (${error.code}): ${error.message}`;
  return status === 'DENIED' ? 'This call was declined.' : 'This call was cancelled.';
}

function usageOf({ inputTokens, outputTokens }: Usage) {
  const total = inputTokens + outputTokens;
  return { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: total };
}
