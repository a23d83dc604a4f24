import type { Json, JsonObject, RequestedCall } from '@holdpoint/core';
import { parseArgumentsObject } from '../history';
import { MAX_CALLS, createTooManyCallsFault } from '../whole-answer';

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
  /** Whether the arguments so far end as an object does. */
  mayBeWhole: boolean;
}

const toText = (value: Json | undefined) => (typeof value === 'string' ? value : '');

/** Puts tool calls together from their pieces. */
export class CallCollector {
  readonly drafts: Draft[] = [];
  private readonly byIndex = new Map<number, Draft>();

  /** Returns how many characters the piece added, or made it read again. */
  add(delta: CallDelta): number {
    const id = toText(delta.id);
    const name = toText(delta.function?.name);
    const args = delta.function?.arguments ?? '';
    const text = typeof args === 'string' ? args : JSON.stringify(args);
    if (!id && !name && !text && !delta.extra_content) return 0;

    const index = delta.index ?? undefined;
    const open = this.find(index, id);
    const piece = { id, name, arguments: text };
    const reread = open && canRestart(open, piece) ? open.arguments.length : 0;
    const draft = open && !isNewCall(open, piece) ? open : this.begin();
    if (index !== undefined) this.byIndex.set(index, draft);
    draft.id ||= id;
    draft.name ||= name;
    draft.arguments += text;
    if (text.trim()) draft.mayBeWhole = text.trimEnd().endsWith('}');
    if (delta.extra_content) draft.extras.extra_content = delta.extra_content;
    return id.length + name.length + text.length + (draft === open ? reread : 0);
  }

  private find(index: number | undefined, id: string): Draft | undefined {
    if (index !== undefined) return this.byIndex.get(index);
    return this.drafts.findLast((draft) => id !== '' && draft.id === id) ?? this.drafts.at(-1);
  }

  private begin(): Draft {
    const draft = { id: '', name: '', arguments: '', extras: {}, mayBeWhole: false };
    if (this.drafts.push(draft) > MAX_CALLS) throw createTooManyCallsFault();
    return draft;
  }
}

/** Some servers give every call the same index or none, and some repeat the name on every piece. */
function isNewCall(open: Draft, piece: RequestedCall): boolean {
  if (!piece.name || !open.name) return false;
  if (piece.name !== open.name) return true;
  if (piece.id && open.id && piece.id !== open.id) return true;
  return canRestart(open, piece) && parseArgumentsObject(open.arguments) !== undefined;
}

function canRestart(open: Draft, piece: RequestedCall): boolean {
  return open.mayBeWhole && piece.arguments.startsWith('{');
}
