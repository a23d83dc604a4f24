import type { Actor } from '@holdpoint/tenancy';
import DataLoader from 'dataloader';
import type { RequestContext } from './request-context';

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
