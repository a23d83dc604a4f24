import { apply, fold, Refusal, type Entry, type RunState, type RunStatus } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';
import { loadCheckpoints } from '../checkpoints/load-checkpoints';
import { headOf, type Notary, type Unverified } from '../checkpoints/notary';
import { runWrite, type RunWrite, type runWriter } from './write-runs';

/** A run that no other transaction can change, and the ways to change it. */
export class LockedRun {
  constructor(
    public run: RunEntity,
    readonly manager: EntityManager,
    private readonly notary: Notary,
    private readonly writer: ReturnType<typeof runWriter<RunEntity>>,
  ) {}

  /** Throws rather than let anybody act on, and sign over, a history that does not verify. */
  async journal(): Promise<{ entries: Entry[]; state: RunState }> {
    // One past the head: under the lock, a checkpoint there can only have been planted.
    const span = { id: this.run.id, headNumber: this.run.headNumber + 1 };
    const checkpointsOf = await loadCheckpoints(this.manager, [span]);
    const chain = this.notary.verify(this.run, checkpointsOf(span));
    if (chain.kind !== 'verified') throw new UnverifiedRecord(chain);
    return { entries: chain.entries, state: fold(chain.entries) };
  }

  /** Appends a signed checkpoint. `statusAfter` sees the state with the entries in it. */
  async append(
    state: RunState,
    entries: Entry[],
    statusAfter: (state: RunState) => RunStatus,
  ): Promise<void> {
    for (const entry of entries) apply(state, entry);
    const status = statusAfter(state);
    const checkpoint = this.notary.next(this.run, headOf(this.run), entries, status);
    await this.write(runWrite({ checkpoint, expected: this.run, status }, entries, state));
  }

  async write(write: RunWrite): Promise<void> {
    const [run] = await this.writer(this.manager, [write]);
    if (!run) throw new Error('A locked run changed');
    this.run = run;
  }
}

export class UnverifiedRecord extends Refusal {
  constructor(readonly chain: Unverified) {
    super('CONFLICT', `The run's record does not verify: ${chain.problem}.`);
  }
}
