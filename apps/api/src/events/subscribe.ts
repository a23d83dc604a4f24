import type { Actor } from '@holdpoint/tenancy';
import {
  createSourceEventStream,
  execute,
  type ExecutionArgs,
  type ExecutionResult,
} from 'graphql';
import type { RequestContext } from '../graphql/request-loader';

export interface SubscriptionContext extends RequestContext {
  signal: AbortSignal;
}

/** What a subscription's resolver yields. */
export interface SourceEvent {
  /** Whose rights the event's fields are resolved with. */
  actor: Actor;
  root: object;
}

/**
 * Unlike graphql's own, it gives each event a context of its own, so no loader outlives an event.
 * It can also end while it waits, where a generator would notice only at its next event.
 */
export function subscribe(args: ExecutionArgs): AsyncGenerator<ExecutionResult> {
  const ended = new AbortController();
  const results = streamResults(args, ended.signal);
  const end = results.return.bind(results);
  results.return = (value) => {
    ended.abort();
    return end(value);
  };
  return results;
}

async function* streamResults(args: ExecutionArgs, signal: AbortSignal) {
  const contextValue: SubscriptionContext = { ...(args.contextValue as RequestContext), signal };
  const source = await createSourceEventStream({ ...args, contextValue });
  if (!(Symbol.asyncIterator in source)) throw source.errors?.[0] ?? new Error('No event stream');
  for await (const { actor, root } of source as AsyncIterable<SourceEvent>) {
    yield await execute({ ...args, rootValue: root, contextValue: { actor } });
  }
}
