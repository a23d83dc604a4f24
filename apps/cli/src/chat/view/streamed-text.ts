import type { Channel } from '../../output/channel';
import { dim, getText, type Line } from '../../output/line';
import { toPrintable } from '../../output/printable';

/** Half a character, or line breaks that may turn out to be the last thing said. */
const UNFINISHED = /[\r\n\uD800-\uDBFF]/;
/** Characters that take one column in every terminal. */
const NARROW = /^[ -~\u00C0-\u024F\u2010-\u2026┊]*$/;

export type TextKind = 'answer' | 'reasoning';

/** One stretch of a model's text, written as its pieces arrive. */
export class StreamedText {
  readonly #written: string[] = [];
  #heldBack = '';

  constructor(
    private readonly channel: Channel,
    readonly voice: TextKind,
  ) {}

  add(piece: string): void {
    const text = this.#heldBack + piece;
    let end = text.length;
    while (UNFINISHED.test(text.charAt(end - 1))) end--;
    this.#heldBack = text.slice(end);
    const ready = text.slice(0, end);
    const shown = this.#written.length === 0 ? ready.replace(/^[\r\n]+/, '') : ready;
    if (shown === '') return;
    shown.split(/\r?\n/).forEach((part, index) => {
      if (index > 0 || this.#written.length === 0) this.#beginLine();
      this.#write([this.voice === 'answer' ? part : dim(part)]);
    });
  }

  end(): void {
    if (this.#written.length > 0) this.channel.print([[]]);
  }

  /** How many rows it fills. Undefined where that is not certain. */
  get rows(): number | undefined {
    const { columns } = this.channel;
    if (!columns || !this.#written.every((line) => NARROW.test(line))) return undefined;
    return this.#written.reduce((sum, { length }) => sum + (Math.ceil(length / columns) || 1), 0);
  }

  #beginLine(): void {
    this.end();
    this.#written.push('');
    // Without colour, only the margin tells reasoning from the answer.
    if (this.voice === 'reasoning') this.#write([dim('┊ ')]);
  }

  #write(spans: Line): void {
    this.channel.write(spans);
    this.#written.push((this.#written.pop() ?? '') + toPrintable(spans.map(getText).join('')));
  }
}
