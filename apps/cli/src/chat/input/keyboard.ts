import { emitKeypressEvents, type Key } from 'node:readline';
import type { Readable } from 'node:stream';
import { Inbox } from './inbox';

/** Longer than the pause between two keys of a word. */
const WORD_GAP_MS = 350;
/** Node holds Esc back for half a second, in case it begins a sequence. */
const ESCAPE_MS = 600;
const QUIET_MS = 600;
/** Time for keys that are on their way to arrive. */
const IN_FLIGHT_MS = 50;

export interface Press extends Key {
  sequence: string;
  isPasted: boolean;
}

export const isText = ({ sequence }: Press) => /^(\t|\P{Cc}+)$/u.test(sequence);
export const isEnter = ({ name }: Press) => name === 'return' || name === 'enter';
export const isControl = ({ ctrl, name, isPasted }: Press, letter: string) =>
  ctrl === true && name === letter && !isPasted;

/** Keeps what was typed ahead apart from what answers a question. */
export class Keyboard {
  readonly #presses = new Inbox<Press>();
  #typedAhead: Press[] = [];
  #isPasting = false;
  #endsInEscape = false;
  #wasIntercepted = false;
  #lastKey: string | undefined;
  #lastAt = -Infinity;

  /** `intercept` sees each key first, and returns true for one that it has dealt with. */
  constructor(source: Readable, intercept: (press: Press) => boolean) {
    emitKeypressEvents(source);
    source.on('end', () => this.#presses.end());
    source.on('data', (chunk: Buffer) => (this.#endsInEscape = String(chunk).endsWith('\x1b')));
    source.on('keypress', (_text: unknown, key: Key) => {
      const press = this.#toPress(key);
      if (!press) return;
      if (intercept(press)) this.#wasIntercepted = true;
      else this.#presses.put(press);
    });
  }

  async readKey(signal: AbortSignal): Promise<Press | undefined> {
    return this.#presses.take(signal);
  }

  /** What was set aside may have been meant for a question, so no Enter in it sends. */
  async readKeyOrTypeAhead(signal: AbortSignal): Promise<Press | undefined> {
    if (this.#typedAhead.every(isEnter)) this.#typedAhead = [];
    const press = this.#typedAhead.shift();
    if (!press) return this.readKey(signal);
    return isEnter(press) ? { ...press, meta: true } : press;
  }

  /** Waits for a pause in typing. What came before it is kept for the next message. */
  async setAside(signal: AbortSignal): Promise<void> {
    for (;;) {
      const quietIn = Math.max(IN_FLIGHT_MS, this.#lastAt + QUIET_MS - performance.now());
      const press = await this.#presses.take(signal, Math.ceil(quietIn));
      if (!press) return;
      this.#typedAhead.push(press);
    }
  }

  /**
   * The text up to Enter or a pause, so that the "y" of "your order" is no yes. Any other key, or a
   * paste, makes it empty: whoever presses Backspace after "y" has taken it back.
   */
  async readWord(signal: AbortSignal): Promise<string | undefined> {
    this.#wasIntercepted = false;
    let press = await this.readKey(signal);
    if (!press) return undefined;
    const presses: Press[] = [];
    while (press && !(isEnter(press) && !press.isPasted && !press.meta)) {
      presses.push(press);
      press = await this.#presses.take(signal, WORD_GAP_MS);
      if (!press && this.#endsInEscape) press = await this.#presses.take(signal, ESCAPE_MS);
    }
    if (signal.aborted) return undefined;
    return this.#isPlainText(presses) ? presses.map(({ sequence }) => sequence).join('') : '';
  }

  discard(): void {
    this.#typedAhead = [];
    this.#presses.takeAll();
  }

  #isPlainText(presses: Press[]): boolean {
    return !this.#wasIntercepted && presses.every((press) => isText(press) && !press.isPasted);
  }

  #toPress(key: Key): Press | undefined {
    const previous = this.#lastKey;
    this.#lastKey = key.name;
    this.#lastAt = performance.now();
    if (key.name === 'paste-start' || key.name === 'paste-end') {
      this.#isPasting = key.name === 'paste-start';
      return undefined;
    }
    if (key.name === 'enter' && previous === 'return') return undefined;
    return { ...key, sequence: key.sequence ?? '', isPasted: this.#isPasting };
  }
}
