import type { EventOf, RunEvent } from '../events/run-event';

export type Call = NonNullable<RunEvent['toolCall']>;
export type Decided = EventOf<'approval_decided'>['payload'];

export type Part =
  | { kind: 'text' | 'reasoning'; text: string }
  | { kind: 'call'; call: Call }
  | { kind: 'decision'; decided: Decided };

/** What an agent said and did in one turn, in order. */
export function partsOf(events: readonly RunEvent[]): Part[] {
  const parts: Part[] = [];
  for (const event of events) {
    if (event.toolCall) putCall(parts, event.toolCall);
    if (event.type === 'text_delta') addText(parts, 'text', event.payload.text);
    else if (event.type === 'reasoning_delta') addText(parts, 'reasoning', event.payload.text);
    else if (event.type === 'step_restarted') dropLast(parts, ['text', 'reasoning']);
    else if (event.type === 'approval_decided')
      parts.push({ kind: 'decision', decided: event.payload });
    else if (event.type === 'response_completed') {
      // The final text counts: not every backend streams it.
      dropLast(parts, ['text']);
      addText(parts, 'text', event.payload.text);
    }
  }
  return parts;
}

function addText(parts: Part[], kind: 'text' | 'reasoning', text: string): void {
  const last = parts.at(-1);
  if (last?.kind === kind) last.text += text;
  else if (text !== '') parts.push({ kind, text });
}

function putCall(parts: Part[], call: Call): void {
  const known = parts.findLast((part) => part.kind === 'call' && part.call.id === call.id);
  if (known?.kind === 'call') known.call = call;
  else parts.push({ kind: 'call', call });
}

function dropLast(parts: Part[], kinds: Part['kind'][]): void {
  parts.length = parts.findLastIndex(({ kind }) => !kinds.includes(kind)) + 1;
}
