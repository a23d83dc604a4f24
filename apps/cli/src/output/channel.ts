import type { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { textOf, type Line, type Span } from './line';
import { printable, printableJson } from './printable';

const ERASE_LINE = '\r\x1b[K';

/** The one way to stdout and stderr. Whatever text it is given comes out printable. */
class Channel {
  #showsStatus = false;

  constructor(private readonly stream: WriteStream) {}

  /** Undefined in a pipe. */
  get columns(): number | undefined {
    return this.stream.isTTY && this.stream.columns > 0 ? this.stream.columns : undefined;
  }

  print(lines: Line[]): void {
    this.clearStatus();
    this.stream.write(lines.map((line) => `${this.#render(line)}\n`).join(''));
  }

  printJson(value: unknown): void {
    this.stream.write(`${printableJson(value, 2)}\n`);
  }

  /** A short line that the next output replaces. A plain terminal or a pipe gets none. */
  showStatus(line: Line): void {
    if (!this.#isStyled) return;
    this.stream.write(ERASE_LINE + this.#render(line));
    this.#showsStatus = true;
  }

  clearStatus(): void {
    if (this.#showsStatus) this.stream.write(ERASE_LINE);
    this.#showsStatus = false;
  }

  /** `hasColors` honours NO_COLOR and TERM=dumb. */
  get #isStyled(): boolean {
    return this.stream.isTTY && this.stream.hasColors();
  }

  #render(line: Line): string {
    return line.map((span) => this.#paint(span)).join('');
  }

  #paint(span: Span): string {
    const text = printable(textOf(span));
    if (typeof span === 'string' || !this.#isStyled) return text;
    return styleText(span.style, text, { validateStream: false });
  }
}

export const stdout = new Channel(process.stdout);
export const stderr = new Channel(process.stderr);
