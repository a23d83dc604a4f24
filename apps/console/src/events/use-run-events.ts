import { print } from '@0no-co/graphql.web';
import type { RunEvent } from '@holdpoint/contract';
import { useEffect, useMemo, useRef, useSyncExternalStore } from 'react';
import { ApiError } from '../api/api-error';
import { graphql, type ResultOf } from '../api/graphql';
import { socket } from '../api/socket';

/** Events that arrive within this time of each other are rendered together. */
const BATCH_MS = 40;
const RESUBSCRIBE_MS = 1000;

const RunEvents = graphql(`
  subscription RunEvents($runId: ID!, $after: Int) {
    agentRunEvents(agentRunId: $runId, after: $after) {
      sequence
      type
      payload
      createdAt
      toolCall {
        id
        name
        arguments
        status
        result
        isUnsure
        durationMs
        error {
          code
          message
        }
      }
    }
  }
`);

interface RunEventsState {
  /** In order, with no gap or repeat. An event keeps its identity from one render to the next. */
  events: readonly RunEvent[];
  /** The run has finished, and its last event is here. */
  hasEnded: boolean;
  /** A refusal that trying again would not mend, such as `NOT_FOUND`. */
  error: ApiError | null;
}

interface Refusal {
  message: string;
  extensions?: { code?: unknown };
}

/** One run's events, as a store for `useSyncExternalStore`. It follows the run while it is read. */
class EventLog {
  private state: RunEventsState = { events: [], hasEnded: false, error: null };
  private readonly received: RunEvent[] = [];
  private listener?: () => void;
  private close?: () => void;
  private batch?: ReturnType<typeof setTimeout>;
  private mayHaveMore = false;

  constructor(private readonly runId: string | undefined) {}

  readonly read = () => this.state;

  readonly subscribe = (listener: () => void) => {
    this.listener = listener;
    this.open();
    return () => {
      this.listener = undefined;
      this.close?.();
    };
  };

  /** A retry or a late result adds events after the stream has ended, or just as it ends. */
  checkForNewEvents(): void {
    if (this.close) this.mayHaveMore = true;
    else this.open();
  }

  private open(): void {
    const { runId, received } = this;
    if (runId === undefined || !this.listener) return;
    this.mayHaveMore = false;
    // The socket sends these variables again after a reconnect, so `after` is read anew each time.
    const variables = {
      runId,
      get after() {
        return received.at(-1)?.sequence ?? 0;
      },
    };
    let isOpen = true;
    const end = (then?: () => void) => {
      if (!isOpen) return;
      isOpen = false;
      this.close = undefined;
      unsubscribe();
      then?.();
    };
    const unsubscribe = socket.subscribe<ResultOf<typeof RunEvents>>(
      { query: print(RunEvents), variables },
      {
        next: ({ data, errors }) => {
          if (!data) end(() => this.fail(errors?.[0]));
          else if (isOpen) this.add(data.agentRunEvents as RunEvent);
        },
        error: (cause) =>
          end(() => this.fail(Array.isArray(cause) ? (cause[0] as Refusal) : undefined)),
        complete: () =>
          end(() => (this.mayHaveMore ? this.open() : this.publish({ hasEnded: true }))),
      },
    );
    this.close = end;
  }

  private add(event: RunEvent): void {
    this.received.push(event);
    this.batch ??= setTimeout(() => this.publish(), BATCH_MS);
  }

  private fail(refusal: Refusal | undefined): void {
    const code = String(refusal?.extensions?.code);
    if (refusal && code !== 'UNAVAILABLE' && code !== 'RATE_LIMITED') {
      this.publish({ error: new ApiError(code, refusal.message) });
      return;
    }
    const timer = setTimeout(() => this.open(), RESUBSCRIBE_MS);
    this.close = () => clearTimeout(timer);
  }

  private publish(outcome: Partial<RunEventsState> = {}): void {
    clearTimeout(this.batch);
    this.batch = undefined;
    this.state = { events: [...this.received], hasEnded: false, error: null, ...outcome };
    this.listener?.();
  }
}

/**
 * A run's events from the first, and then live. After a lost connection it goes on from the last.
 *
 * @param revision Something that changes with the run, such as its `updatedAt`. A stream ends when
 * the run fails, and a new revision makes it look for the events of a retry.
 */
export function useRunEvents(runId: string | undefined, revision?: string): RunEventsState {
  const log = useMemo(() => new EventLog(runId), [runId]);
  const state = useSyncExternalStore(log.subscribe, log.read);
  const seen = useRef(revision);
  useEffect(() => {
    if (seen.current !== revision) log.checkForNewEvents();
    seen.current = revision;
  }, [log, revision]);
  return state;
}
