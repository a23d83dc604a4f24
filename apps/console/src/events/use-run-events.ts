import { useEffect, useMemo, useRef, useSyncExternalStore } from 'react';
import { EventLog, type RunEventsState } from './event-log';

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
