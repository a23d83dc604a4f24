import { createInterface, type Interface } from 'node:readline';
import type { Readable } from 'node:stream';
import { stderr } from '../../output/channel';
import type { Line } from '../../output/line';
import { Inbox } from './inbox';
import type { Input } from './input';

/** A line is a message. A program can also answer a question, once it has been asked. */
export class PipedInput implements Input {
  readonly isAttended = false;
  readonly #lines = new Inbox<string>();
  readonly #reader: Interface;

  constructor(private readonly source: Readable) {
    this.#reader = createInterface({ input: source, crlfDelay: Infinity })
      .on('line', (line) => this.#lines.put(line.replace(/^\uFEFF/, '')))
      .on('close', () => this.#lines.end());
  }

  readMessage(signal: AbortSignal): Promise<string | undefined> {
    return this.#lines.take(signal);
  }

  async readChoice(
    question: Line,
    signal: AbortSignal,
    isFollowUp = false,
  ): Promise<string | undefined> {
    // Whoever wrote ahead does not read the questions.
    if (!isFollowUp && (!this.#lines.isEmpty || this.source.readableEnded)) return undefined;
    stderr.print([question]);
    return this.#lines.take(signal);
  }

  readReply(prompt: string, signal: AbortSignal, isFollowUp = false): Promise<string | undefined> {
    return this.readChoice([prompt], signal, isFollowUp);
  }

  dropUnread(): number {
    return this.#lines.takeAll().filter((line) => line.trim() !== '').length;
  }

  announce(line: Line): void {
    stderr.print([line]);
  }

  close(): void {
    this.#reader.close();
    this.source.destroy();
  }
}
