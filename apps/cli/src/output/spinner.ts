import type { Channel } from './channel';
import { dim, toExcerpt, styled } from './line';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;

/** A live line that says what is being waited for. */
export class Spinner {
  #timer: NodeJS.Timeout | undefined;
  #frame = 0;

  constructor(private readonly channel: Channel) {}

  show(activity: string): void {
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      const frame = FRAMES.charAt(this.#frame++ % FRAMES.length);
      // A line that wraps cannot be erased.
      const text = toExcerpt(activity, (this.channel.columns ?? 80) - 4);
      this.channel.showStatus([styled('cyan', frame), dim(` ${text}`)]);
    }, FRAME_MS).unref();
  }

  hide(): void {
    clearInterval(this.#timer);
    this.channel.clearStatus();
  }
}
