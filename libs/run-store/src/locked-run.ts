import {
  apply,
  childReport,
  type Entry,
  fold,
  type Hold,
  openHolds,
  type Person,
  type RunState,
  type RunStatus,
  statusAfterSettling,
} from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import type { EntityManager } from 'typeorm';
import { loadCheckpoints } from './checkpoints/checkpoint';
import { type CheckpointChain, headOf } from './checkpoints/checkpoint-chain';
import { ErasedRecord, UnverifiedRecord } from './checkpoints/record-refusals';
import { type RunWrite, runWrite } from './statements/write-runs';

/** Nobody can ever decide, cancel or wake an altered run, so it goes to a claim, which fails it. */
export const SEND_TO_CLAIM = `
  UPDATE runs SET status = 'PENDING', suspension = NULL, awaiting = NULL, expires_at = NULL,
    open_holds = NULL, calls_in_doubt = NULL, due_at = now()
  WHERE id = $1 AND organization_id = $2 AND status IN ('AWAITING_APPROVAL', 'SUSPENDED')`;

/** A child that failed in format 1 may have left its own children at work. */
const FIND_LIVE_CHILDREN = `
  SELECT id FROM runs WHERE parent_id = $1 AND (finished_at IS NULL OR status = 'FAILED')
  ORDER BY created_at, id`;

/** A transaction that holds the root of one tree of runs, and so may lock any run in it. */
export interface TreeTransaction {
  manager: EntityManager;
  chain: CheckpointChain;
  /** When the root's lock was granted, in milliseconds on the database's clock. */
  now: number;
  lock(runId: string): Promise<LockedRun>;
  write(write: RunWrite): Promise<RunEntity>;
}

/** A run that no other transaction can change, and the ways to change it. */
export class LockedRun {
  /** The run's own holds that this transaction has settled. */
  readonly settledHolds: Hold[] = [];
  private folded: RunState | undefined;

  constructor(
    public run: RunEntity,
    readonly tree: TreeTransaction,
  ) {}

  /** Throws rather than let anybody act on, and sign over, a history that does not verify. */
  async entries(): Promise<Entry[]> {
    if (this.run.erasedAt) throw new ErasedRecord();
    // One past the head: under the lock, a checkpoint there can only have been planted.
    const span = { id: this.run.id, headNumber: this.run.headNumber + 1 };
    const checkpointsOf = await loadCheckpoints(this.tree.manager, [span]);
    const record = this.tree.chain.verify(this.run, checkpointsOf(span));
    if (record.kind === 'erased') throw new ErasedRecord();
    if (record.kind !== 'verified') throw new UnverifiedRecord(this.run.id, record);
    return record.entries;
  }

  async state(): Promise<RunState> {
    return (this.folded ??= fold(await this.entries()));
  }

  stateUnlessAltered(): Promise<RunState | undefined> {
    return this.state().catch((error: unknown) => {
      if (error instanceof UnverifiedRecord && error.record.kind === 'altered') return undefined;
      throw error;
    });
  }

  /** Appends a signed checkpoint. Without a status, the run gets the one that its state calls for. */
  async append(entries: Entry[], status?: RunStatus): Promise<void> {
    const state = await this.state();
    const wereOpen = openHolds(state).filter(({ child }) => !child);
    for (const entry of entries) apply(state, entry);
    this.settledHolds.push(...wereOpen.filter(({ settlement }) => settlement));
    status ??= statusAfterSettling(this.run.status, state);
    const checkpoint = this.tree.chain.next(this.run, headOf(this.run), entries, status);
    this.run = await this.tree.write(
      runWrite({ checkpoint, expected: this.run, status }, entries, state),
    );
    await this.reportToParent();
  }

  /** Makes a write that the run's worker prepared. */
  async write(write: RunWrite): Promise<void> {
    this.run = await this.tree.write(write);
    this.folded = undefined;
  }

  /** Parents first, so that none is woken by the end of a child. */
  async cancel(entry: Extract<Entry, { type: 'cancelled' }>): Promise<void> {
    await this.append([entry], 'CANCELLED');
    await this.cancelDescendants(entry.by);
  }

  /** Goes by the rows, since this run's own record may be the one that was altered. */
  async cancelDescendants(by?: Person): Promise<void> {
    const rows = await this.tree.manager.query<{ id: string }[]>(FIND_LIVE_CHILDREN, [this.run.id]);
    for (const { id } of rows) {
      const child = await this.tree.lock(id);
      if (!child.run.finishedAt) {
        await child.appendUnlessAltered(() => [{ type: 'cancelled', by }], 'CANCELLED');
      }
      await child.cancelDescendants(by);
    }
  }

  /** For what no person waits on. An altered record takes no entry, and must hold up nothing else. */
  async appendUnlessAltered(
    entriesFor: (state: RunState) => Entry[],
    status?: RunStatus,
  ): Promise<void> {
    if (this.run.erasedAt) return;
    const state = await this.stateUnlessAltered();
    const entries = state ? entriesFor(state) : [];
    if (entries.length > 0) await this.append(entries, status);
    if (!state)
      await this.tree.manager.query(SEND_TO_CLAIM, [this.run.id, this.run.organizationId]);
  }

  async reportToParent(): Promise<void> {
    const { id, parentId, parentCallId: callId } = this.run;
    if (parentId === null || callId === null) return;
    const parent = await this.tree.lock(parentId);
    const child = { id, callId, state: await this.state() };
    await parent.appendUnlessAltered((state) => [childReport(state, child) ?? []].flat());
  }
}
