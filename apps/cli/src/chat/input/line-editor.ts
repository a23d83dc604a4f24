import { clearScreenDown, createInterface, moveCursor, type Interface } from 'node:readline';
import { PassThrough, type Writable } from 'node:stream';
import { isText, type Press } from './keyboard';

/** One line that is being typed. */
export interface LineEditor {
  readonly text: string;
  press(press: Press): void;
  /** Lets `print` write above the line. */
  printAbove(print: () => void): void;
  /** Leaves the cursor at the start of the next row. */
  finish(): void;
}

/** Readline's editing keys and history. It is handed each key, and never reads any itself. */
export class ReadlineEditor implements LineEditor {
  readonly #readline: Interface;

  constructor(
    private readonly output: Writable,
    prompt: string,
    history: string[],
  ) {
    const input = new PassThrough();
    const historySize = history.length + 1;
    this.#readline = createInterface({
      input,
      output,
      prompt,
      history,
      historySize,
      terminal: true,
    });
    this.#readline.prompt();
  }

  get text(): string {
    return this.#readline.line;
  }

  press(press: Press): void {
    // Suspending would leave readline paused, since it does not own the terminal.
    if ((press.isPasted && !isText(press)) || (press.ctrl && press.name === 'z')) return;
    this.#readline.write(isText(press) ? press.sequence : null, press);
  }

  printAbove(print: () => void): void {
    const { rows, cols } = this.#readline.getCursorPos();
    moveCursor(this.output, -cols, -rows);
    clearScreenDown(this.output);
    print();
    this.output.write('\n'.repeat(rows));
    this.#readline.prompt(true);
  }

  finish(): void {
    this.#readline.write(null, { name: 'return' });
    this.#readline.close();
  }
}

/** For a terminal that knows no escape sequences. */
export class PlainEditor implements LineEditor {
  readonly #characters: string[] = [];

  constructor(
    private readonly output: Writable,
    private readonly prompt: string,
  ) {
    output.write(prompt);
  }

  get text(): string {
    return this.#characters.join('');
  }

  press(press: Press): void {
    if (press.name === 'backspace' && this.#characters.pop()) this.output.write('\b \b');
    if (!isText(press)) return;
    this.#characters.push(press.sequence);
    this.output.write(press.sequence);
  }

  printAbove(print: () => void): void {
    this.finish();
    print();
    this.output.write(this.prompt + this.text);
  }

  finish(): void {
    this.output.write('\n');
  }
}
