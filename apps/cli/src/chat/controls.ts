/** The two ways to stop: an interrupt ends the turn under way, and closing ends the chat. */
export class Controls {
  readonly #closing = new AbortController();
  #cancelTurn: (() => void) | undefined;
  readonly closed: AbortSignal = this.#closing.signal;
  /** What closed the chat, where its user did not. */
  failure: Error | undefined;

  listenToProcess(): void {
    process.on('SIGINT', () => this.interrupt());
    for (const name of ['SIGTERM', 'SIGHUP']) process.on(name, () => this.close());
    // A terminal that is gone, or a pipe that nobody reads any more.
    for (const stream of [process.stdin, process.stdout, process.stderr]) {
      stream.on('error', () => this.close());
    }
  }

  interrupt(): void {
    // An interrupt while closing exits at once. Child processes stop when this one is gone.
    if (this.closed.aborted) process.exit(1);
    const cancel = this.#cancelTurn ?? (() => this.close());
    // A cancel that hangs must not trap its user, so the next interrupt closes.
    this.#cancelTurn = undefined;
    cancel();
  }

  close(): void {
    this.#closing.abort();
  }

  fail(error: unknown): void {
    if (!this.closed.aborted) this.failure = error as Error;
    this.close();
  }

  async runDuringTurn<Result>(cancel: () => void, turn: () => Promise<Result>): Promise<Result> {
    this.#cancelTurn = cancel;
    try {
      return await turn();
    } finally {
      this.#cancelTurn = undefined;
    }
  }

  /** Rejects when the chat closes, without waiting for the work. */
  async raceWithClose<Result>(work: Promise<Result>): Promise<Result> {
    let giveUp = (): void => undefined;
    const closing = new Promise<never>((_, reject) => {
      giveUp = () => reject(new Error('The chat was closed.'));
    });
    if (this.closed.aborted) giveUp();
    this.closed.addEventListener('abort', giveUp);
    try {
      return await Promise.race([closing, work]);
    } finally {
      this.closed.removeEventListener('abort', giveUp);
    }
  }
}
