import {
  type CallPart,
  type EventPayloads,
  type Position,
  type ProsePart,
  type RequestedHold,
  Transcript,
} from '@holdpoint/contract';
import type { RunEvent, ToolCallView } from '@holdpoint/core';
import { type Elicitation, type Item, secondsOf, type Session } from './responses';
import { elicitationOf } from './elicitations';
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
  private readonly transcript = new Transcript<ToolCallView, Date>();

  constructor(private readonly turn: Turn) {}

  push(event: RunEvent): SessionEvent[] {
    const { extended, closed, added } = this.transcript.push(event);
    const text = closed.find(({ kind }) => kind === 'text');
    const isCut = event.type === 'response_failed' || event.type === 'response_cancelled';
    return [
      ...(text ? [this.endMessage(text, isCut)] : []),
      ...(added ? [this.listCall(added)] : []),
      ...this.translate(event, extended ?? event),
    ];
  }

  /** @param begun Where the message that a delta belongs to began. */
  private translate(event: RunEvent, begun: Position<Date>): SessionEvent[] {
    const { type, payload } = event;
    switch (type) {
      case 'user_message': {
        const content = [{ type: 'input_text' as const, text: payload.text }];
        this.items.push(this.item({ ...event, sequence: 0 }, 'message', { role: 'user', content }));
        return [
          statusEvent(this.turn, 'running'),
          { type: 'response.created', response: this.response('in_progress') },
          { type: 'response.in_progress', response: this.response('in_progress') },
        ];
      }
      case 'reasoning_delta':
        return [{ type: 'response.reasoning_text.delta', delta: payload.text }];
      case 'text_delta':
        return [
          { type: 'response.output_text.delta', delta: payload.text, message_id: this.idOf(begun) },
        ];
      case 'step_restarted':
      case 'tool_call_started':
      case 'history_compacted':
        return [];
      case 'tool_call_completed':
      case 'tool_call_failed':
        return this.listOutput(event);
      case 'approval_requested':
        return this.ask(payload);
      case 'approval_decided':
        return payload.outcome === 'counted' ? [] : this.settle(payload.toolCallId);
      case 'run_suspended':
        return [statusEvent(this.turn, 'running', { blocked_on: payload.reason })];
      case 'run_resumed':
        return [statusEvent(this.turn, 'running')];
      case 'response_completed':
        return this.end('completed', event, { usage: usageOf(payload.usage) });
      case 'response_failed':
        return this.end('failed', event, {
          error: { code: payload.code, message: payload.message },
        });
      case 'response_cancelled':
        return this.end('cancelled', event);
    }
  }

  private ask(hold: RequestedHold): SessionEvent[] {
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

  private listCall(part: CallPart<ToolCallView, Date>): SessionEvent {
    const { name, arguments: args, id } = part.call;
    const data = { name, arguments: JSON.stringify(args), call_id: id, model: this.turn.agentName };
    return this.list(this.item(part, 'function_call', data));
  }

  private listOutput(event: RunEvent): SessionEvent[] {
    if (!event.toolCall) return [];
    const data = { call_id: event.toolCall.id, output: outputOf(event.toolCall) };
    const item = this.item(event, 'function_call_output', data);
    // One event lists both the call and its output when the call was refused unsent.
    return [this.list({ ...item, id: `${item.id}_output` })];
  }

  /** The protocol cannot take deltas back, so a void message ends empty, and is never listed. */
  private endMessage(prose: ProsePart<Date>, isCut: boolean): SessionEvent {
    const isComplete = !isCut && !prose.isVoid;
    const message = this.item(prose, 'message', {
      role: 'assistant',
      content: prose.isVoid ? [] : [{ type: 'output_text', text: prose.text }],
      model: this.turn.agentName,
      ...(!isComplete && { interrupted: true }),
    });
    if (!isComplete) message.status = 'incomplete';
    return prose.isVoid ? itemDone(message) : this.list(message);
  }

  private end(status: string, { createdAt }: RunEvent, more = {}): SessionEvent[] {
    const output = this.items.slice(1).map(flattened);
    const response = { ...this.response(status), completed_at: secondsOf(createdAt), output };
    return [{ type: `response.${status}`, response: { ...response, ...more } }];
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

  private item(begun: Position<Date>, type: Item['type'], data: Item['data']): Item {
    return {
      id: this.idOf(begun),
      type,
      status: 'completed',
      response_id: this.turn.id,
      created_at: secondsOf(begun.createdAt),
      data,
    };
  }

  private idOf({ sequence }: Position<Date>): string {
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

function usageOf({ inputTokens, outputTokens }: EventPayloads['response_completed']['usage']) {
  const total = inputTokens + outputTokens;
  return { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: total };
}
