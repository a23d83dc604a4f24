import { useEffect, useRef } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { RetryRun } from '../api/run-mutations';
import { useChange } from '../api/use-graphql';
import { useRunEvents } from '../events/use-run-events';
import { RunFragment } from '../holds/hold';
import { HoldCard } from '../holds/hold-card';
import { Button } from '../ui/button';
import { FileLinks } from '../ui/file-links';
import { ErrorNotice, Loading, Notice } from '../ui/states';
import { Value } from '../ui/value';
import { AnswerParts } from './answer-parts';
import styles from './turn.module.css';

export const TurnFragment = graphql(
  `
    fragment Turn on AgentRun {
      ...RunWithHolds
      backend
      message
      suspension {
        reason
      }
      isWaiting
      updatedAt
      finishedAt
      erasedAt
      retryable
      viewerActions
    }
  `,
  [RunFragment],
);

export type TurnRun = ResultOf<typeof TurnFragment>;

const PROGRESS = {
  PENDING: 'Waiting to start',
  RUNNING: 'Working',
  AWAITING_APPROVAL: 'Waiting for a decision',
  SUSPENDED: 'Suspended',
  COMPLETED: 'Finished',
  FAILED: 'Failed',
  CANCELLED: 'Stopped',
} satisfies Record<TurnRun['status'], string>;

/** One message, and the run that answers it. */
export function Turn({ run, isLatest }: { run: TurnRun; isLatest: boolean }) {
  if (run.erasedAt) return <Notice>This message and its answer were erased.</Notice>;
  return (
    <section className={styles.turn}>
      <div className={styles.message}>
        <Value value={run.message} />
        <FileLinks files={run.files} />
      </div>
      <Answer run={run} />
      {run.status === 'FAILED' && <Failure run={run} isLatest={isLatest} />}
      <Progress run={run} />
    </section>
  );
}

function Answer({ run }: { run: TurnRun }) {
  const { events, hasEnded, error } = useRunEvents(run.id, run.updatedAt);
  const holds = run.pendingApprovals;
  const answer = useFocusAfterHolds(holds.length);
  return (
    <div ref={answer} className={styles.answer} tabIndex={-1}>
      <AnswerParts events={events} />
      {run.finishedAt && events.length === 0 && !hasEnded && !error && <Loading />}
      <ErrorNotice error={error} />
      {holds.map((hold) => (
        // When a card leaves, the others move. They start afresh, and so ignore a press meant for it.
        <HoldCard key={`${holds.length} ${hold.toolCallId}`} run={run} hold={hold} />
      ))}
    </div>
  );
}

/** A decided card takes the focus away with it. This keeps a keyboard's place in the chat. */
function useFocusAfterHolds(count: number) {
  const element = useRef<HTMLDivElement>(null);
  const before = useRef(count);
  useEffect(() => {
    if (count < before.current && document.activeElement === document.body)
      element.current?.focus({ preventScroll: true });
    before.current = count;
  }, [count]);
  return element;
}

function Failure({ run, isLatest }: { run: TurnRun; isLatest: boolean }) {
  const retry = useChange(RetryRun);
  return (
    <>
      <Notice tone="danger">
        <Value value={run.errorMessage ?? 'The agent could not answer.'} />
      </Notice>
      <ErrorNotice error={retry.error} />
      {isLatest && run.retryable && run.viewerActions.includes('RETRY') && (
        <div>
          <Button isBusy={retry.isPending} onClick={() => retry.mutate({ id: run.id })}>
            Try again
          </Button>
        </div>
      )}
    </>
  );
}

function Progress({ run: { id, status, isWaiting, suspension } }: { run: TurnRun }) {
  const isQueued = isWaiting && status === 'PENDING';
  const isStill = status === 'SUSPENDED' || (status === 'PENDING' && !isWaiting);
  const words = suspension?.reason === 'PAUSED' ? 'The agent is paused' : PROGRESS[status];
  return (
    <p className={styles.progress} data-status={status}>
      <span role="status">{isQueued ? 'Waiting for the answer before it' : words}</span>·
      <Link to={`/runs/${id}`}>{isStill ? 'See why' : 'See the run'}</Link>
    </p>
  );
}
