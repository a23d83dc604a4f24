import type { Delta } from '../agent/model';
import type { Streamed } from '../journal/entry';
import type { Journal } from '../journal/journal';

const FIRST_WRITE_MS = 40;
const LATER_WRITES_MS = 200;

/** Checkpoints an answer while it streams. One that ends before the first write costs nothing. */
export class PartialWriter {
  private unwritten: Streamed | undefined;
  private timer: NodeJS.Timeout | undefined;
  private delayMs = FIRST_WRITE_MS;
  private lastWrite: Promise<unknown> | undefined;

  /** @param onStop Called when the run cannot go on, so that the stream can be dropped. */
  constructor(
    private readonly journal: Journal,
    private readonly onStop: () => void,
  ) {}

  add({ kind, text }: Delta): void {
    if (text === '') return;
    this.unwritten ??= { type: 'streamed' };
    this.unwritten[kind] = (this.unwritten[kind] ?? '') + text;
    this.timer ??= setTimeout(() => this.write(), this.delayMs);
  }

  /** Stops writing, and returns what is still unwritten. */
  async close(): Promise<Streamed[]> {
    clearTimeout(this.timer);
    await this.lastWrite;
    return this.unwritten ? [this.unwritten] : [];
  }

  private write(): void {
    if (this.unwritten) this.journal.stage(this.unwritten);
    this.unwritten = this.timer = undefined;
    this.delayMs = LATER_WRITES_MS;
    // A write that throws fails every later commit, which is where the loop meets it.
    this.lastWrite = this.journal.commit().then(() => {
      if (!this.journal.isOpen) this.onStop();
    }, this.onStop);
  }
}
