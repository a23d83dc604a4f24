import { Settings } from '@holdpoint/config';
import {
  buildChildStart,
  type Entry,
  fold,
  hasChildAtWork,
  isRuling,
  Journal,
  type JournalStore,
  createGenesisHead,
  type RunState,
  type Started,
} from '@holdpoint/core';
import { retryWhileDatabaseIsDown } from '@holdpoint/database';
import {
  CheckpointChain,
  getHead,
  type NewRun,
  POLICY_READING_MS,
  renewLease,
  toRunWrite,
  TurnReader,
  type Unverified,
} from '@holdpoint/run-store';
import { metrics, createRunTraceparent } from '@holdpoint/telemetry';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Claim } from './claims';
import { GroupCommit, type WorkerWrite } from './group-commit';
import { Policies } from './policies';

/** A call is sent only with this share of the lease still to run, to leave it time to get out. */
const LEASE_MARGIN = 0.2;

/** Verifies the history of a claimed run, and connects the core's journal to the store. */
@Injectable()
export class ClaimedJournals {
  constructor(
    private readonly database: DataSource,
    private readonly settings: Settings,
    private readonly chain: CheckpointChain,
    private readonly turns: TurnReader,
    private readonly group: GroupCommit,
    private readonly policies: Policies,
  ) {}

  async verify(claim: Claim): Promise<{ kind: 'verified'; value: RunState } | Unverified> {
    // A claim that waited for a lock sees the run's newest row, but not its newest checkpoints.
    const record =
      (claim.checkpoints.at(-1)?.number ?? 0) < claim.headNumber
        ? await retryWhileDatabaseIsDown(() => this.chain.load(this.database.manager, claim))
        : this.chain.verify(claim, claim.checkpoints);
    // Only an edit of its row can have made an erased run due.
    if (record.kind === 'erased') return { kind: 'altered', problem: record.problem };
    return record.kind === 'verified' ? { kind: 'verified', value: fold(record.entries) } : record;
  }

  verifyEarlierTurns({ organizationId }: Claim, { start }: RunState) {
    return retryWhileDatabaseIsDown(() =>
      this.turns.readEarlier(this.database.manager, organizationId, start),
    );
  }

  open(claim: Claim, state: RunState): Journal {
    const expected = { epoch: claim.epoch, status: 'RUNNING' } as const;
    let head = getHead(claim);
    // The sweep spares a run for one lease after any fenced write. Counting from before the write
    // was sent, on a monotonic clock, errs on the safe side.
    let fencedAt = -Infinity;
    let policyReading = { version: claim.policyVersion, at: claim.readAt };

    const store: JournalStore = {
      append: async (entries, after, rest, plan) => {
        const sentAt = performance.now();
        const checkpoint = this.chain.next(claim, head, entries, rest?.status);
        const policyVersion = entries.some(isRuling) ? claim.policyVersion : undefined;
        const move = { checkpoint, expected, policyVersion, status: 'RUNNING' as const, ...rest };
        const change: WorkerWrite = {
          run: claim,
          write: toRunWrite(move, entries, after),
          children: this.buildChildRuns(entries, claim, after.start),
          isReported: rest !== undefined || entries.some(({ type }) => type === 'withdrawn'),
          plan,
        };
        const outcome = await (isTreeAffected(change, after)
          ? this.group.commitInTree(change)
          : this.group.commit(change));
        metrics.commitSeconds.observe((performance.now() - sentAt) / 1000);
        if ('head' in outcome) head = outcome.head;
        if (outcome.kind !== 'committed') return outcome;
        [head, fencedAt] = [checkpoint, sentAt];
        const version = outcome.policyVersion;
        if (version !== undefined) policyReading = { version, at: sentAt };
        return outcome;
      },
      appendLate: (results) => this.group.commitLate(claim, results),
      holdsLease: async () => {
        while (performance.now() - fencedAt > this.settings.leaseMs * (1 - LEASE_MARGIN)) {
          const sentAt = performance.now();
          const renew = () => renewLease(this.database.manager, claim);
          if (!(await retryWhileDatabaseIsDown(renew))) return false;
          fencedAt = sentAt;
        }
        return true;
      },
      isPolicyCurrent: async () => {
        const at = performance.now();
        if (at - policyReading.at > POLICY_READING_MS) {
          policyReading = { version: await this.policies.readVersion(claim.organizationId), at };
        }
        return policyReading.version === claim.policyVersion;
      },
    };
    return new Journal(state, store);
  }

  private buildChildRuns(
    entries: Entry[],
    { id, organizationId }: Claim,
    parent: Started,
  ): NewRun[] {
    return entries
      .filter((entry) => entry.type === 'delegated')
      .map((call) => {
        const child = { id: call.childId, organizationId };
        const start = buildChildStart({ id, start: parent }, call);
        return {
          organizationId,
          start,
          traceparent: createRunTraceparent(child.id),
          checkpoint: this.chain.next(child, createGenesisHead(child), [start]),
        };
      });
  }
}

/** The group commit sees one run at a time, and so cannot serve these. */
function isTreeAffected({ write, plan, isReported }: WorkerWrite, state: RunState): boolean {
  if (state.start.parent && (plan || isReported)) return true;
  return (plan !== undefined || write.status === 'FAILED') && hasChildAtWork(state);
}
