import { isDatabaseAway } from './outages';

const MAX_BATCH = 200;

interface Waiter<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/**
 * Sends the items of many callers as one statement. One batch is in flight at a time, and the next
 * is whatever gathered meanwhile, so an idle batcher adds no wait. A batch always leaves after its
 * items were added: a read never answers from before the call.
 */
export class Batcher<Item, Result> {
  private readonly waiting: Waiter<Item, Result>[] = [];
  private draining = false;

  /** @param send Returns one result for each item, in order. All of a batch lands, or none. */
  constructor(private readonly send: (items: Item[]) => Promise<Result[]>) {}

  add(item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (!this.draining) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.draining = true;
    while (this.waiting.length > 0) {
      await new Promise(setImmediate);
      await this.settle(this.waiting.splice(0, MAX_BATCH));
    }
    this.draining = false;
  }

  private async settle(batch: Waiter<Item, Result>[]): Promise<void> {
    try {
      const results = await this.send(batch.map(({ item }) => item));
      batch.forEach(({ resolve }, index) => resolve(results[index] as Result));
    } catch (error) {
      if (batch.length === 1 || isDatabaseAway(error)) {
        for (const { reject } of batch) reject(error);
      } else {
        // One bad item must fail alone.
        for (const waiter of batch) void this.settle([waiter]);
      }
    }
  }
}
