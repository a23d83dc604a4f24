import type { EventPayloads, RunEvent, Transcript } from '@holdpoint/contract';
import { describeCall } from '../../output/call-view';
import type { Channel } from '../../output/channel';
import {
  bold,
  dim,
  toExcerpt,
  indentLines,
  toLines,
  quoteText,
  styled,
  type Line,
} from '../../output/line';
import { Spinner } from '../../output/spinner';
import { StreamedText, type TextKind } from './streamed-text';

/** Where each voice goes. One without a channel is not shown. */
export type OutputChannels = Partial<Record<TextKind, Channel>> & { notes: Channel };

/** Shows a conversation's events as they come. */
export class TranscriptPrinter {
  readonly #spinner: Spinner;
  /** What the model has said since anything else was printed. */
  #step: StreamedText[] = [];

  constructor(private readonly outlets: OutputChannels) {
    this.#spinner = new Spinner(outlets.notes);
  }

  /** @param transcript The event's run, up to and including the event. */
  show(event: RunEvent, transcript: Transcript): void {
    switch (event.type) {
      case 'text_delta':
        this.#stream('answer', event.payload.text);
        return;
      case 'reasoning_delta':
        this.#stream('reasoning', event.payload.text);
        return;
      case 'response_completed':
        this.print([]);
        return;
      case 'response_cancelled':
        this.print([[dim('Cancelled.')]]);
        return;
      case 'response_failed': {
        const { code, message } = event.payload;
        this.print([[styled('red', 'Failed: '), code], ...quoteText(message)]);
        return;
      }
      case 'step_restarted':
        this.#retract();
        break;
      default:
        this.print(this.#describe(event));
    }
    const running = [...transcript.calls.values()].filter(
      ({ started, call }) => started && call.status === 'RUNNING',
    );
    const names = running.map(({ call }) => call.name).join(', ');
    this.wait(names ? `Calling ${names}` : 'Waiting for the model');
  }

  /** A message that was sent before this chat was opened. */
  recall(message: string): void {
    this.print([[], ...indentLines(toLines(message), bold('> '))]);
  }

  wait(activity: string): void {
    this.print([]);
    this.#spinner.show(activity);
  }

  /** Ends the line that is being streamed first. */
  print(lines: Line[]): void {
    this.#spinner.hide();
    this.#step.at(-1)?.end();
    this.#step = [];
    this.outlets.notes.print(lines);
  }

  #stream(voice: TextKind, piece: string): void {
    const channel = this.outlets[voice];
    if (!channel) return;
    this.#spinner.hide();
    let text = this.#step.at(-1);
    if (text?.voice !== voice) {
      text?.end();
      text = new StreamedText(channel, voice);
      this.#step.push(text);
    }
    text.add(piece);
  }

  #retract(): void {
    const step = this.#step;
    this.print([]);
    if (step.length === 0) return;
    const rows = step.reduce((sum, text) => sum + (text.rows ?? Infinity), 0);
    this.outlets.notes.erase(rows);
    this.print([[dim('That attempt is dropped, and the model starts it again.')]]);
  }

  #describe(event: RunEvent): Line[] {
    const call = event.toolCall;
    switch (event.type) {
      case 'tool_call_completed':
      case 'tool_call_failed':
        return call ? [describeCall(call, this.outlets.notes.columns)] : [];
      case 'approval_decided':
        return describeDecided(event.payload);
      case 'run_suspended': {
        const { reason, missing } = event.payload;
        if (reason === 'CHILD_RUN') return [];
        if (reason === 'PAUSED') return [[styled('yellow', 'The agent is paused.')]];
        const cause = [reason.toLowerCase().replace('_', ' '), missing.join(', ')].filter(Boolean);
        return [[styled('yellow', 'Suspended: '), cause.join(': ')]];
      }
      case 'history_compacted':
        return [[dim('Older turns were summarised for the model.')]];
      default:
        return [];
    }
  }
}

function describeDecided(payload: EventPayloads['approval_decided']): Line[] {
  const { toolName = 'The message', outcome, by, reason, arguments: edit } = payload;
  if (outcome === 'expired') return [[dim(`${toolName} was not approved in time`)]];
  if (!by || outcome === 'cancelled') return [];
  const approval = edit === undefined ? 'approved' : 'changed and approved';
  const rest = outcome === 'counted' || outcome === 'replaced' ? ', and needs more approvals' : '';
  const why = reason ? `: ${toExcerpt(reason, 200)}` : '';
  const verb = outcome === 'denied' ? 'denied' : approval;
  return [[dim(`${toolName} ${verb} by ${by.email}${rest}${why}`)]];
}
