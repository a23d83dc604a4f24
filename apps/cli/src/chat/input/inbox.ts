import { EventEmitter, once } from 'node:events';

/** What has arrived and is not read yet. A read that is aborted takes nothing. */
export class Inbox<Item> {
  readonly #items: Item[] = [];
  readonly #changes = new EventEmitter();
  #hasEnded = false;

  get isEmpty(): boolean {
    return this.#items.length === 0;
  }

  get isOver(): boolean {
    return this.#hasEnded && this.isEmpty;
  }

  put(item: Item): void {
    this.#items.push(item);
    this.#changes.emit('change');
  }

  end(): void {
    this.#hasEnded = true;
    this.#changes.emit('change');
  }

  takeAll(): Item[] {
    return this.#items.splice(0);
  }

  async take(signal: AbortSignal, withinMs?: number): Promise<Item | undefined> {
    if (this.isEmpty && !this.#hasEnded) {
      const late = new AbortController();
      const timer = withinMs === undefined ? undefined : setTimeout(() => late.abort(), withinMs);
      const limit = timer ? AbortSignal.any([signal, late.signal]) : signal;
      await once(this.#changes, 'change', { signal: limit }).catch(() => undefined);
      clearTimeout(timer);
    }
    return signal.aborted ? undefined : this.#items.shift();
  }
}
