import {
  CHECKPOINT_FORMAT,
  EventProjector,
  extend,
  isFinished,
  origin,
  Refusal,
  type CheckpointBody,
  type Head,
  type RunEvent,
} from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import type { Notary } from '../checkpoints/notary';
import { contentOf } from '../checkpoints/packing';
import type { FeedReads } from './feed-reads';

export class UnreadableRecord extends Refusal {
  constructor() {
    super('CONFLICT', "The run's record does not verify, so its events cannot be read.");
  }
}

/** One reader's place in one run's record. */
export class EventCursor {
  private readonly projector = new EventProjector();
  private head: Head;

  constructor(
    run: RunEntity,
    private readonly reads: FeedReads,
    private readonly notary: Notary,
  ) {
    this.head = origin(run);
  }

  hasReached(run: RunEntity): boolean {
    return this.head.number >= run.headNumber;
  }

  /** The events of the next page of checkpoints, which may be none. */
  async read(run: RunEntity): Promise<RunEvent[]> {
    // Such a run fails without a checkpoint, so its record would never tell of the end.
    if (run.errorCode === 'record_altered') throw new UnreadableRecord();
    if (this.hasReached(run)) return [];
    const { head, bodies } = await this.pageAfter(run, this.head);
    this.head = head;
    const events = readable(() =>
      bodies.flatMap((json) => this.projector.push(JSON.parse(json.toString()) as CheckpointBody)),
    );
    const showsHold = events.some(({ type }) => type === 'approval_requested');
    if (showsHold && !isFinished(run.status)) await this.verify(run);
    return events;
  }

  /** What an approver is shown is verified, or a change could be undone just before they decide. */
  private async verify(run: RunEntity): Promise<void> {
    let { head } = this;
    while (head.number < run.headNumber) ({ head } = await this.pageAfter(run, head));
    if (!this.notary.vouchesFor(run, head)) throw new UnreadableRecord();
  }

  private async pageAfter(run: RunEntity, after: Head): Promise<{ head: Head; bodies: Buffer[] }> {
    const checkpoints = await this.reads.checkpoints(run, after.number);
    if (checkpoints.length === 0) throw new UnreadableRecord();
    let head = after;
    const bodies = checkpoints.map((checkpoint) => {
      if (checkpoint.format > CHECKPOINT_FORMAT) {
        throw new Refusal('UNAVAILABLE', 'A newer release wrote this run. Try again.');
      }
      const content = contentOf(checkpoint);
      head = extend(head, { format: checkpoint.format, ...content });
      if (!('json' in content) || !head.hash.equals(checkpoint.hash)) throw new UnreadableRecord();
      return content.json;
    });
    return { head, bodies };
  }
}

function readable<T>(read: () => T): T {
  try {
    return read();
  } catch {
    throw new UnreadableRecord();
  }
}
