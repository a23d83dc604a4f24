import type { EventOf, RunEvent } from '../../events/run-event';
import type { Step } from '../use-run';

export interface Prose {
  kind: 'reasoning' | 'text';
  text: string;
  /** Its step was begun again. */
  isVoid: boolean;
}

export interface Call {
  kind: 'call';
  call: NonNullable<RunEvent['toolCall']>;
  childRunId?: string;
}

type Delta = EventOf<'text_delta' | 'reasoning_delta'>;
type CallEvent = EventOf<'tool_call_started' | 'tool_call_completed' | 'tool_call_failed'>;
export type Milestone = Exclude<RunEvent, Delta | CallEvent>;

export interface Moment {
  kind: 'milestone';
  event: Milestone;
  /** It settles a question, which is answered and not approved. */
  isReply: boolean;
}

type Content = Prose | Call | { kind: 'step'; step: Step } | Moment;
export type Item = Content & { key: string; at: string };

/** A row for each step, each run of deltas, each call as it stands now, and each other event. */
export function itemsOf(events: readonly RunEvent[], steps: Step[]): Item[] {
  const rows = new Rows();
  const unseen = [...steps];
  for (const event of events) {
    // A restart speaks of what came before it, so it never opens a step.
    while (unseen[0] && unseen[0].firstEvent <= event.sequence && event.type !== 'step_restarted') {
      rows.beginStep(unseen[0], event);
      unseen.shift();
    }
    rows.take(event);
  }
  return rows.items;
}

class Rows {
  readonly items: Item[] = [];
  private readonly prose = new Map<Prose['kind'], Prose>();
  private readonly calls = new Map<string, Call>();
  private readonly questions = new Set<string>();

  beginStep(step: Step, { createdAt }: RunEvent): void {
    this.prose.clear();
    this.items.push({ kind: 'step', step, key: `step ${step.number}`, at: createdAt });
  }

  take(event: RunEvent): void {
    switch (event.type) {
      case 'text_delta':
      case 'reasoning_delta':
        this.takeDelta(event);
        break;
      case 'tool_call_started':
      case 'tool_call_completed':
      case 'tool_call_failed':
        this.takeCall(event);
        break;
      default:
        this.takeMilestone(event);
    }
  }

  private takeDelta(event: Delta): void {
    const kind = event.type === 'text_delta' ? 'text' : 'reasoning';
    const prose = this.prose.get(kind) ?? this.add<Prose>({ kind, text: '', isVoid: false }, event);
    prose.text += event.payload.text;
    this.prose.set(kind, prose);
  }

  private takeCall(event: CallEvent): void {
    const { toolCall: call, payload } = event;
    if (!call) return;
    this.prose.clear();
    const row = this.calls.get(call.id) ?? this.add<Call>({ kind: 'call', call }, event);
    this.calls.set(call.id, Object.assign(row, { call, childRunId: payload.childRunId }));
  }

  private takeMilestone(event: Milestone): void {
    if (event.type === 'step_restarted') {
      for (const prose of this.prose.values()) prose.isVoid = true;
      this.prose.clear();
    }
    const row = event.toolCall && this.calls.get(event.toolCall.id);
    if (row && event.toolCall) row.call = event.toolCall;
    if (event.type === 'approval_requested' && event.payload.kind === 'QUESTION') {
      this.questions.add(event.payload.toolCallId);
    }
    const isReply =
      event.type === 'approval_decided' && this.questions.has(event.payload.toolCallId);
    this.add({ kind: 'milestone', event, isReply }, event);
  }

  private add<Added extends Content>(content: Added, { sequence, createdAt }: RunEvent): Added {
    const item = { ...content, key: `event ${sequence}`, at: createdAt };
    this.items.push(item);
    return item;
  }
}
