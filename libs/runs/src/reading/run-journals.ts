import {
  buildTimeline,
  type Entry,
  fold,
  type RunState,
  type Started,
  type Timeline,
  warnOfRestore,
} from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import {
  unpackBodies,
  type Checkpoint,
  CheckpointChain,
  unpackEntries,
  findRestoreTimes,
  loadCheckpoints,
} from '@holdpoint/run-store';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Reads what runs said and did. A damaged record reads as empty, and spoils no list. */
@Injectable()
export class RunJournals {
  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
  ) {}

  async readStates(actor: Actor, runs: RunEntity[]): Promise<RunState[]> {
    for (const run of runs) authorize(actor, 'agent:run:get', run);
    const { manager } = this.database;
    const waitingIds = runs.flatMap(({ id, status }) => (status === 'AWAITING_APPROVAL' ? id : []));
    const [checkpointsOf, restoreTimes] = await Promise.all([
      loadCheckpoints(manager, runs),
      findRestoreTimes(manager, waitingIds),
    ]);
    return runs.map((run) => {
      const state = toState(run, () => this.readEntries(run, checkpointsOf(run)));
      const restoredAt = restoreTimes.get(run.id);
      if (restoredAt !== undefined) warnOfRestore(state, restoredAt);
      return state;
    });
  }

  async readStarts(actor: Actor, runs: RunEntity[]): Promise<Started[]> {
    for (const run of runs) authorize(actor, 'agent:run:get', run);
    const first = ({ id }: RunEntity) => ({ id, headNumber: 1 });
    const checkpointsOf = await loadCheckpoints(this.database.manager, runs.map(first));
    return runs.map((run) => toState(run, () => unpackEntries(checkpointsOf(first(run)))).start);
  }

  async readTimelines(actor: Actor, runs: RunEntity[]): Promise<Timeline[]> {
    for (const run of runs) authorize(actor, 'agent:run:get', run);
    const checkpointsOf = await loadCheckpoints(this.database.manager, runs);
    return runs.map((run) => {
      const read = () => buildTimeline(unpackBodies(checkpointsOf(run)), run.startedAt?.getTime());
      return readUnlessDamaged(run, read) ?? { steps: [], spans: [] };
    });
  }

  /** What an approver is shown is verified, or a change could be undone just before they decide. */
  private readEntries(run: RunEntity, checkpoints: Checkpoint[]): Entry[] {
    if (run.status !== 'AWAITING_APPROVAL') return unpackEntries(checkpoints);
    const chain = this.chain.verify(run, checkpoints);
    return chain.kind === 'verified' ? chain.entries : [];
  }
}

function toState(run: RunEntity, entries: () => Entry[]): RunState {
  return readUnlessDamaged(run, () => fold(entries())) ?? createBlankState(run);
}

function readUnlessDamaged<T>(run: RunEntity, read: () => T): T | undefined {
  try {
    return run.erasedAt ? undefined : read();
  } catch {
    return undefined;
  }
}

/** A run as far as its row tells of it, for when its record is erased or damaged. */
function createBlankState(run: RunEntity): RunState {
  return fold([
    {
      type: 'started',
      user: { id: run.userId, email: '', role: 'MEMBER', groups: [] },
      conversationId: run.conversationId,
      turn: run.turn ?? 1,
      model: run.model,
      agent: { name: run.agentName, version: run.agentVersion },
      message: '',
    },
  ]);
}
