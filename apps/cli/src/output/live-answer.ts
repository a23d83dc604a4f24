import { stdout } from './channel';
import { dim, toLines, type Line } from './line';

/** It keeps the model's lines from passing for the command's own. */
const MARGIN = dim('│ ');

/** Writes the text of one model step to the terminal as it grows. */
export class LiveAnswer {
  #shown = '';
  #isOpen = false;

  /** Whether the cursor stands in the text, where nothing else may be drawn. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** `text` is the whole of it so far. One that does not continue what is shown starts anew. */
  show(text: string): void {
    // A line break or a character can be split between two deltas, so its first half waits.
    const settled = text.replace(/\p{Cs}$/u, '').trimEnd();
    if (settled === this.#shown) return;
    if (!this.#isOpen || !settled.startsWith(this.#shown)) {
      this.close();
      this.#shown = '';
    }
    const lines = toLines(settled.slice(this.#shown.length));
    const withMargin = (line: Line, index: number) =>
      index === 0 && this.#isOpen ? line : [MARGIN, ...line];
    if (settled) stdout.printOpen(lines.map(withMargin));
    this.#shown = settled;
    this.#isOpen = settled !== '';
  }

  close(): void {
    if (this.#isOpen) stdout.print([[]]);
    this.#isOpen = false;
  }
}
