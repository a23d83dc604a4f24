import { emitKeypressEvents, type Key } from 'node:readline';
import type { Readable } from 'node:stream';
import { Inbox } from './inbox';

/** Longer than the pause between two keys of a word. */
const WORD_GAP_MS = 350;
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
  #lastKey: string | undefined;
  #lastAt = -Infinity;

  /** `intercept` sees each key first, and returns true for one that it has dealt with. */
  constructor(source: Readable, intercept: (press: Press) => boolean) {
    emitKeypressEvents(source);
    source.on('end', () => this.#presses.end());
    source.on('keypress', (_text: unknown, key: Key) => {
      const press = this.#toPress(key);
      if (press && !intercept(press)) this.#presses.put(press);
    });
  }

  async next(signal: AbortSignal): Promise<Press | undefined> {
    return this.#presses.take(signal);
  }

  async nextOrTypedAhead(signal: AbortSignal): Promise<Press | undefined> {
    return this.#typedAhead.shift() ?? this.next(signal);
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

  /** The keys up to Enter or a pause, so that the "y" of "your order" is no yes. */
  async burst(signal: AbortSignal): Promise<Press[] | undefined> {
    const presses: Press[] = [];
    let press = await this.next(signal);
    while (press) {
      presses.push(press);
      if (isEnter(press) && !press.isPasted) break;
      press = await this.#presses.take(signal, WORD_GAP_MS);
    }
    return signal.aborted || presses.length === 0 ? undefined : presses;
  }

  discard(): void {
    this.#typedAhead = [];
    this.#presses.takeAll();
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
