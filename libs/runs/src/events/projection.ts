import {
  CHECKPOINT_FORMAT,
  EventProjector,
  extend,
  type Head,
  origin,
  Refusal,
  type RunEvent,
} from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import {
  type CheckpointChain,
  contentOf,
  PAGE_BYTES,
  parseBody,
  UnreadableRecord,
} from '@holdpoint/run-store';
import type { FeedReads } from './feed-reads';

/** One run's events, made once for any number of readers, and only as far as the first has got. */
export class Projection {
  private readonly projector = new EventProjector();
  private readonly checkpoints: { events: RunEvent[]; bytes: number }[] = [];
  private head: Head;
  private reading: Promise<void> | undefined;
  private hasFailed = false;

  /** @param row Kept at the newest that was read by, so it never names a head before ours. */
  constructor(
    private row: RunEntity,
    private readonly reads: FeedReads,
    private readonly chain: CheckpointChain,
  ) {
    this.head = origin(row);
  }

  get isSound(): boolean {
    return !this.hasFailed;
  }

  /** The events of the next few checkpoints, one list for each, and none past the row's head. */
  async pageAfter(run: RunEntity, after: number): Promise<RunEvent[][]> {
    while (this.isSound && this.head.number <= after) {
      await (this.reading ??= this.readOn(run).finally(() => (this.reading = undefined)));
    }
    if (!this.isSound) throw new UnreadableRecord();
    const page = [];
    for (let number = after, bytes = 0; number < run.headNumber && bytes < PAGE_BYTES; number++) {
      const checkpoint = this.checkpoints[number];
      if (!checkpoint) break;
      page.push(checkpoint.events);
      bytes += checkpoint.bytes;
    }
    return page;
  }

  /** Refuses unless all that was read leads up to a head that the server vouches for. */
  async verify(run: RunEntity): Promise<void> {
    const newest = run.headNumber >= this.row.headNumber ? run : this.row;
    let { head } = this;
    while (head.number < newest.headNumber) ({ head } = await this.load(newest, head));
    if (!this.chain.vouchesFor(newest, head)) this.fail();
  }

  private async readOn(run: RunEntity): Promise<void> {
    const { head, bodies } = await this.load(run, this.head);
    this.head = head;
    this.row = run;
    try {
      for (const json of bodies) {
        const events = this.projector.push(parseBody(json));
        this.checkpoints.push({ events, bytes: json.length });
      }
    } catch {
      this.fail();
    }
  }

  private async load(run: RunEntity, after: Head): Promise<{ head: Head; bodies: Buffer[] }> {
    const checkpoints = await this.reads.checkpoints(run, after.number);
    if (checkpoints.length === 0) this.fail();
    let head = after;
    const bodies = checkpoints.map((checkpoint) => {
      if (checkpoint.format > CHECKPOINT_FORMAT) {
        throw new Refusal('UNAVAILABLE', 'A newer release wrote this run. Try again.');
      }
      const content = contentOf(checkpoint);
      head = extend(head, { format: checkpoint.format, ...content });
      if (!('json' in content) || !head.hash.equals(checkpoint.hash)) this.fail();
      return content.json;
    });
    return { head, bodies };
  }

  private fail(): never {
    this.hasFailed = true;
    throw new UnreadableRecord();
  }
}
