import type { Json, JsonObject, RequestedCall } from '@holdpoint/core';
import { ModelFault } from '../model-fault';

/** A piece of a tool call. Compatible servers leave out any of these fields. */
export interface CallDelta {
  index?: number | null;
  id?: Json;
  function?: { name?: Json; arguments?: Json } | null;
  /** Holds Gemini's thought signature. */
  extra_content?: Json;
}

interface Draft extends RequestedCall {
  extras: JsonObject;
}

const MAX_CALLS = 1024;

const textOf = (value: Json | undefined) => (typeof value === 'string' ? value : '');

/** Puts tool calls together from their pieces. */
export class CallCollector {
  private readonly drafts: Draft[] = [];
  private readonly byIndex = new Map<number, Draft>();

  /** Returns how many characters the piece added. */
  add(delta: CallDelta): number {
    const id = textOf(delta.id);
    const name = textOf(delta.function?.name);
    const args = delta.function?.arguments ?? '';
    const text = typeof args === 'string' ? args : JSON.stringify(args);
    if (!id && !name && !text && !delta.extra_content) return 0;

    const index = delta.index ?? undefined;
    const open = this.find(index, id);
    const draft = open && !startsAnother(open, { id, name, arguments: text }) ? open : this.begin();
    if (index !== undefined) this.byIndex.set(index, draft);
    draft.id ||= id;
    draft.name ||= name;
    draft.arguments += text;
    if (delta.extra_content) draft.extras.extra_content = delta.extra_content;
    return text.length;
  }

  finish(): { calls: RequestedCall[]; extras: JsonObject[] } {
    if (this.drafts.some(({ name }) => !name)) {
      throw new ModelFault('invalid_response', 'A tool call has no name');
    }
    return {
      calls: this.drafts.map(({ id, name, arguments: text }) => ({ id, name, arguments: text })),
      extras: this.drafts.map(({ extras }) => extras),
    };
  }

  private find(index: number | undefined, id: string): Draft | undefined {
    if (index !== undefined) return this.byIndex.get(index);
    return this.drafts.findLast((draft) => id !== '' && draft.id === id) ?? this.drafts.at(-1);
  }

  private begin(): Draft {
    const draft = { id: '', name: '', arguments: '', extras: {} };
    if (this.drafts.push(draft) > MAX_CALLS) {
      throw new ModelFault('invalid_response', `The answer has more than ${MAX_CALLS} tool calls`);
    }
    return draft;
  }
}

/** Some servers give every call the same index or none, and some repeat the name on every piece. */
function startsAnother(open: RequestedCall, piece: RequestedCall): boolean {
  if (!piece.name || !open.name) return false;
  if (piece.name !== open.name) return true;
  if (piece.id && open.id && piece.id !== open.id) return true;
  return piece.arguments.startsWith('{') && isWhole(open.arguments);
}

function isWhole(json: string): boolean {
  try {
    JSON.parse(json);
    return true;
  } catch {
    return false;
  }
}
