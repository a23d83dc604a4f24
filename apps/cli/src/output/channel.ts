import type { WriteStream } from 'node:tty';
import { styleText } from 'node:util';
import { getText, type Line, type Span } from './line';
import { toPrintable, toPrintableJson } from './printable';

const ERASE_LINE = '\r\x1b[K';

/** The one way to stdout and stderr. Whatever text it is given comes out printable. */
export class Channel {
  #showsStatus = false;

  constructor(private readonly stream: WriteStream) {}

  get isTerminal(): boolean {
    return this.stream.isTTY;
  }

  /** Undefined in a pipe. */
  get columns(): number | undefined {
    return this.stream.isTTY && this.stream.columns > 0 ? this.stream.columns : undefined;
  }

  print(lines: Line[]): void {
    this.clearStatus();
    this.stream.write(lines.map((line) => `${this.#render(line)}\n`).join(''));
  }

  /** Adds to the line that is being written. */
  write(spans: Line): void {
    this.clearStatus();
    this.stream.write(this.#render(spans));
  }

  /** Erases the cursor's row and some above it, where the terminal can and they are in sight. */
  erase(rowsAbove: number): void {
    if (!this.#isStyled || rowsAbove >= this.stream.rows) return;
    this.stream.write(`\r${rowsAbove > 0 ? `\x1b[${rowsAbove}A` : ''}\x1b[J`);
  }

  /** Leaves the cursor at the end of the last line. */
  printOpen(lines: Line[]): void {
    this.stream.write(lines.map((line) => this.#render(line)).join('\n'));
  }

  printJson(value: unknown, indent = 2): void {
    this.stream.write(`${toPrintableJson(value, indent)}\n`);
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
    const text = toPrintable(getText(span));
    if (typeof span === 'string' || !this.#isStyled) return text;
    return styleText(span.style, text, { validateStream: false });
  }
}

export const stdout = new Channel(process.stdout);
export const stderr = new Channel(process.stderr);
