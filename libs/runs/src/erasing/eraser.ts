import { isFinished, type ChainOwner, type Erased } from '@holdpoint/core';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { LockedRun } from '../changing/locked-run';
import { RunLocks } from '../changing/run-locks';
import { eraseContent } from './erase-content';

/** A fork copies every turn up to the one that it starts from, so forks of later turns count too. */
const COPIES = `
  SELECT id FROM runs WHERE parent_id = $1 AND erased_at IS NULL
  UNION ALL
  SELECT fork.id FROM runs own
  JOIN runs source ON source.conversation_id = own.conversation_id AND source.turn >= own.turn
  JOIN runs fork ON fork.forked_from = source.id
  WHERE own.id = $1 AND own.erased_at IS NULL AND fork.erased_at IS NULL`;

const MARK_COPIES = `
  UPDATE runs SET is_to_be_erased = true WHERE id IN (${COPIES}) AND erased_at IS NULL`;

const MARK = 'UPDATE runs SET is_to_be_erased = true WHERE id = $1';

/** A sub-agent is decided and cancelled through the runs above it, so it needs their records. */
export const HAS_LIVE_SUB_AGENT = `EXISTS (
  SELECT FROM runs live
  WHERE live.root_id = coalesce(runs.root_id, runs.id) AND live.finished_at IS NULL)`;

const MARK_IF_NEEDED_BY_SUB_AGENT = `
  WITH marked AS (${MARK} AND ${HAS_LIVE_SUB_AGENT} RETURNING id) SELECT id FROM marked`;

type Grounds = Pick<Erased, 'by' | 'cause'>;

@Injectable()
export class Eraser {
  constructor(
    private readonly database: DataSource,
    private readonly locks: RunLocks,
  ) {}

  /**
   * Erases a run with its children and forks, one transaction for each, and counts them. The copies
   * go first, so an erasure that is cut short finds the rest when it is repeated.
   */
  async erase(run: ChainOwner, grounds: Grounds): Promise<number> {
    let count = 0;
    const copies = await this.database.query<{ id: string; isFinished: boolean }[]>(
      `SELECT id, finished_at IS NOT NULL AS "isFinished" FROM runs WHERE id IN (${COPIES})`,
      [run.id],
    );
    for (const { id } of copies.filter((copy) => copy.isFinished)) {
      count += await this.erase({ id, organizationId: run.organizationId }, grounds);
    }
    const isErased = await this.locks.with(run, (locked) => eraseOne(locked, grounds));
    return isErased ? count + 1 : count;
  }
}

async function eraseOne(locked: LockedRun, grounds: Grounds): Promise<boolean> {
  const { run, tree } = locked;
  if (run.erasedAt) return false;
  if (!isFinished(run.status)) {
    // It was retried just now, and its copies may already be gone.
    await tree.manager.query(MARK, [run.id]);
    return false;
  }
  const marked = await tree.manager.query<unknown[]>(MARK_IF_NEEDED_BY_SUB_AGENT, [run.id]);
  if (marked.length > 0) return false;
  // Those that are left are unfinished or brand new. A worker erases each when it has finished.
  await tree.manager.query(MARK_COPIES, [run.id]);
  const spared = await recordErasure(locked, grounds);
  await eraseContent(tree.manager, run, { at: new Date(tree.now), spared });
  return true;
}

/** The new checkpoint's number. An altered run loses its content too, but gets no signature. */
async function recordErasure(locked: LockedRun, grounds: Grounds): Promise<number | undefined> {
  const state = await locked.stateUnlessAltered();
  const { status } = locked.run;
  // Only a run that an altered history failed has no ending on its record.
  if (!state || (state.ending?.status ?? 'FAILED') !== status) return undefined;
  const { conversationId, turn } = state.start;
  await locked.append(
    [{ type: 'erased', ...grounds, at: locked.tree.now, conversationId, turn }],
    status,
  );
  return locked.run.headNumber;
}
