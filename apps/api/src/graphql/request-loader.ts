import type { Actor } from '@holdpoint/tenancy';
import DataLoader from 'dataloader';

export interface RequestContext {
  actor: Actor;
}

/**
 * Gathers the reads of one request into batches. Each request that needs a `DataLoader` gets its
 * own, so resolvers stay singletons and no answer passes from one caller to another.
 */
export class RequestLoader<Key, Value> {
  private readonly loaders = new WeakMap<RequestContext, DataLoader<Key, Value, string>>();

  /** @param identify Only for values that cannot change: keys with the same name are read once. */
  constructor(
    private readonly read: (actor: Actor, keys: Key[]) => Promise<Value[]>,
    private readonly identify?: (key: Key) => string,
  ) {}

  load(context: RequestContext, key: Key): Promise<Value> {
    let loader = this.loaders.get(context);
    if (!loader) {
      const options = this.identify ? { cacheKeyFn: this.identify } : { cache: false };
      loader = new DataLoader((keys) => this.read(context.actor, [...keys]), options);
      this.loaders.set(context, loader);
    }
    return loader.load(key);
  }
}

/** Loads rows by their ids. One that `find` leaves out is undefined. */
export function createLoaderById<Row extends { id: string }>(
  find: (actor: Actor, ids: string[]) => Promise<Row[]>,
): RequestLoader<string, Row | undefined> {
  return new RequestLoader(async (actor, ids) => {
    const rows = await find(actor, ids);
    return ids.map((id) => rows.find((row) => row.id === id));
  });
}

/** Loads what depends on the actor alone: fields that ask for it together share one read. */
export function createSharedLoader<Value>(read: (actor: Actor) => Promise<Value>): {
  load(context: RequestContext): Promise<Value>;
} {
  const loader = new RequestLoader(async (actor, keys: string[]) => {
    const value = await read(actor);
    return keys.map(() => value);
  });
  return { load: (context) => loader.load(context, context.actor.organizationId) };
}
