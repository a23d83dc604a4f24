import { isFinished, type RunEvent } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { UnreadableRecord } from '../checkpoints/record-refusals';
import { erasedEvents } from './erased-events';
import type { Projection } from './projection';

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
