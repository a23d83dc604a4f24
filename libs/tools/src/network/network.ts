import { Agent, type Dispatcher } from 'undici';

/** The way out of this process. Whatever connects through it reaches only what it permits. */
export interface Network {
  /** One pool for each options object, so pass a constant. */
  dispatcher: (options?: Agent.Options) => Dispatcher;
}

const DEFAULTS: Agent.Options = {};

export const OPEN_NETWORK = createNetwork((options) => new Agent(options));

export function createNetwork(createPool: (options: Agent.Options) => Dispatcher): Network {
  const pools = new WeakMap<Agent.Options, Dispatcher>();
  const dispatcher = (options = DEFAULTS) => {
    const pool = pools.get(options) ?? createPool(options);
    pools.set(options, pool);
    return pool;
  };
  return { dispatcher };
}
