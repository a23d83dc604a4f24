import { isFinished, type RunEvent } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { CheckpointChain, UnreadableRecord } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { erasedEvents } from './erased-events';
import { FeedReads } from './feed-reads';
import { Projection } from './projection';

/** One reader's place in one run's record. It holds no text, however far behind it falls. */
export class EventCursor {
  private checkpointsRead = 0;
  private told = 0;

  constructor(
    private readonly projection: Projection,
    readonly close: () => void,
  ) {}

  hasReached(run: RunEntity): boolean {
    return this.checkpointsRead >= run.headNumber;
  }

  /** The events of the next page of checkpoints, which may be none. */
  async read(run: RunEntity): Promise<RunEvent[]> {
    // Comes first, because the projection may date from before the erasure.
    if (run.erasedAt) {
      const events = this.hasReached(run) ? [] : erasedEvents(run, this.told);
      this.checkpointsRead = run.headNumber;
      return events;
    }
    // Such a run fails without a checkpoint, so its record would never tell of the end.
    if (run.errorCode === 'record_altered') throw new UnreadableRecord();
    if (this.hasReached(run)) return [];
    const page = await this.projection.pageAfter(run, this.checkpointsRead);
    this.checkpointsRead += page.length;
    const events = page.flat();
    this.told += events.length;
    // What an approver is shown is verified, or a change could be undone just before they decide.
    const showsHold = events.some(({ type }) => type === 'approval_requested');
    if (showsHold && !isFinished(run.status)) await this.projection.verify(run);
    return events;
  }
}

/** Gives the readers of a run one projection between them, which goes when the last one closes. */
@Injectable()
export class EventCursors {
  private readonly byRun = new Map<string, { projection: Projection; readers: number }>();

  constructor(
    private readonly reads: FeedReads,
    private readonly chain: CheckpointChain,
  ) {}

  open(run: RunEntity): EventCursor {
    const { id } = run;
    const known = this.byRun.get(id);
    // A record that failed to verify may have been restored since.
    const shared = known?.projection.isSound
      ? known
      : { projection: new Projection(run, this.reads, this.chain), readers: 0 };
    this.byRun.set(id, shared);
    shared.readers++;
    return new EventCursor(shared.projection, () => {
      if (--shared.readers === 0 && this.byRun.get(id) === shared) this.byRun.delete(id);
    });
  }
}
