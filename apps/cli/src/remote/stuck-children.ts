import { isFinished, type HoldpointClient, type Run } from '@holdpoint/client';

/** A parent has no event for a sub-agent that gets suspended, so each is watched itself. */
export class StuckChildren {
  readonly #watched = new Set<string>();

  constructor(
    private readonly client: HoldpointClient,
    private readonly signal: AbortSignal,
    private readonly onStuck: (child: Run) => void,
  ) {}

  watchThoseOf({ children }: Run): void {
    for (const { id, status } of children) {
      if (status === 'COMPLETED' || status === 'CANCELLED' || this.#watched.has(id)) continue;
      this.#watched.add(id);
      // This only adds an explanation. A lost server or token fails the parent's watch too.
      this.#watch(id).catch(() => undefined);
    }
  }

  async #watch(id: string): Promise<void> {
    let wasStuck = false;
    for await (const run of this.client.watchRun(id, { until: isFinished, signal: this.signal })) {
      const isStuck = run.suspension !== null && run.suspension.reason !== 'CHILD_RUN';
      if (isStuck && !wasStuck) this.onStuck(run);
      wasStuck = isStuck;
      this.watchThoseOf(run);
    }
  }
}
