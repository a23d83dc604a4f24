import { apply, fold } from '../state/fold';
import type { RunState } from '../state/run-state';
import type { RunStatus } from '../status';
import type { Entry, Result } from './entry';

/** Where an activation leaves its run. */
export interface Rest {
  status: Exclude<RunStatus, 'RUNNING'>;
  /** How long a run that is handed back must wait. */
  delayMs?: number;
}

export type Appended =
  | { kind: 'committed' }
  /** A late result or a child's report came first. Nothing was written; `entries` is the journal as it now stands. */
  | { kind: 'behind'; entries: Entry[] }
  /** The run was cancelled or taken over. Nothing was written. */
  | { kind: 'lost' };

/** Durable storage for the run that a worker has claimed. */
export interface JournalStore {
  /** Writes one checkpoint. `state` includes the entries, and must be read before the first await. */
  append(entries: Entry[], state: RunState, rest?: Rest): Promise<Appended>;
  appendLate(results: Result[]): Promise<void>;
  /** Whether the run is certain to be this worker's at this instant. */
  holdsLease(): Promise<boolean>;
}

/** What happened outside. Every other entry follows from the state, and can be worked out again. */
const OBSERVED = new Set<Entry['type']>([
  'step_restarted',
  'streamed',
  'step',
  'step_failed',
  'result',
  'compacted',
]);

/**
 * A claimed run's state and the way to add to it. Entries are staged, which changes the state at
 * once, and are committed together before anything that depends on them leaves the process.
 */
export class Journal {
  private staged: Entry[] = [];
  private writing: Promise<unknown> = Promise.resolve();
  private owned = true;

  constructor(
    public state: RunState,
    private readonly store: JournalStore,
  ) {}

  /** False once the run has come to rest, or was lost. */
  get isOpen(): boolean {
    return this.owned;
  }

  stage(...entries: Entry[]): void {
    for (const entry of entries) apply(this.state, entry);
    this.staged.push(...entries);
  }

  /** False when the caller must not go on as planned: the run was lost, or its state has changed. */
  commit(rest?: Rest): Promise<boolean> {
    const written = this.writing.then(() => this.write(rest));
    this.writing = written;
    return written;
  }

  /** Brings the run to rest with one last entry, whatever else has happened to it meanwhile. */
  async close(entry: Entry, status: Rest['status']): Promise<void> {
    while (this.isOpen) {
      this.stage(entry);
      await this.commit({ status });
    }
  }

  handBack(): Promise<void> {
    return this.close({ type: 'handed_back' }, 'PENDING');
  }

  async holdsLease(): Promise<boolean> {
    return (await this.store.holdsLease()) && this.owned;
  }

  private async write(rest?: Rest): Promise<boolean> {
    const entries = this.staged.splice(0);
    if (this.owned && entries.length === 0 && !rest) return true;
    const appended: Appended = this.owned
      ? await this.store.append(entries, this.state, rest)
      : { kind: 'lost' };

    switch (appended.kind) {
      case 'committed':
        this.owned = !rest;
        return true;
      case 'behind': {
        const observed = [...entries, ...this.staged.splice(0)].filter(({ type }) =>
          OBSERVED.has(type),
        );
        this.state = fold(appended.entries);
        this.stage(...observed);
        await this.write();
        return false;
      }
      case 'lost': {
        this.owned = false;
        const results = entries.filter((entry) => entry.type === 'result');
        if (results.length > 0) await this.store.appendLate(results);
        return false;
      }
    }
  }
}
