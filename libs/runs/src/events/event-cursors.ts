import type { RunEntity } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { Notary } from '../checkpoints/notary';
import { EventCursor } from './event-cursor';
import { FeedReads } from './feed-reads';
import { Projection } from './projection';

/** Gives the readers of a run one projection between them, which goes when the last one closes. */
@Injectable()
export class EventCursors {
  private readonly byRun = new Map<string, { projection: Projection; readers: number }>();

  constructor(
    private readonly reads: FeedReads,
    private readonly notary: Notary,
  ) {}

  open(run: RunEntity): EventCursor {
    const { id } = run;
    const known = this.byRun.get(id);
    // A record that failed to verify may have been restored since.
    const shared = known?.projection.isSound
      ? known
      : { projection: new Projection(run, this.reads, this.notary), readers: 0 };
    this.byRun.set(id, shared);
    shared.readers++;
    return new EventCursor(shared.projection, () => {
      if (--shared.readers === 0 && this.byRun.get(id) === shared) this.byRun.delete(id);
    });
  }
}
