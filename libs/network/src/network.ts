import { Agent, type Dispatcher } from 'undici';

/** The way out of this process. Whatever connects through it reaches only what it permits. */
export interface Network {
  /** One pool for each options object, so pass a constant. */
  dispatcher: (options?: Agent.Options) => Dispatcher;
  fetch: typeof fetch;
}

const DEFAULTS: Agent.Options = {};

export const OPEN_NETWORK = networkOf((options) => new Agent(options));

export function networkOf(createPool: (options: Agent.Options) => Dispatcher): Network {
  const pools = new WeakMap<Agent.Options, Dispatcher>();
  const dispatcher = (options = DEFAULTS) => {
    const pool = pools.get(options) ?? createPool(options);
    pools.set(options, pool);
    return pool;
  };
  // Node.js describes `dispatcher` with the types of its own copy of undici, hence the cast.
  const through = (init?: RequestInit) =>
    ({ ...init, dispatcher: dispatcher() }) as unknown as RequestInit;
  return { dispatcher, fetch: (input, init) => fetch(input, through(init)) };
}
