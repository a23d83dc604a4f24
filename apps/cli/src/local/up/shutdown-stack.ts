import { setMaxListeners } from 'node:events';

/** A terminal and npm each pass on the same Ctrl-C. Only a later signal forces the exit. */
const ECHO_MS = 1000;

/** Starts things until a signal comes or one of them fails, then undoes them, last first. */
export class ShutdownStack {
  private readonly ending = new AbortController();
  private readonly undoings: (() => unknown)[] = [];
  readonly signal: AbortSignal = this.ending.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  /** Resolves after a signal, and rejects with the failure of `start`. Both leave nothing behind. */
  static async run(start: (lifetime: ShutdownStack) => Promise<void>): Promise<void> {
    const lifetime = new ShutdownStack();
    const signalled = lifetime.waitForSignal();
    try {
      await start(lifetime);
      await signalled;
    } catch (error) {
      if (!lifetime.signal.aborted) throw error;
    } finally {
      await lifetime.end();
    }
  }

  async end(): Promise<void> {
    this.ending.abort();
    for (const undo of this.undoings.splice(0).reverse()) await undo();
  }

  defer(undo: () => unknown): void {
    this.undoings.push(undo);
  }

  private waitForSignal(): Promise<void> {
    let firstAt: number | undefined;
    return new Promise((resolve) => {
      const end = () => {
        if (firstAt === undefined) console.error('Stopping. Calls under way may finish first.');
        firstAt ??= Date.now();
        // Every child stops by itself once this process is gone.
        if (Date.now() - firstAt > ECHO_MS) process.exit(1);
        this.ending.abort();
        resolve();
      };
      for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, end);
    });
  }
}
