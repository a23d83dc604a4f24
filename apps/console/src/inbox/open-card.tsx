import { SearchX } from 'lucide-react';
import { lazy, Suspense, useEffect, useRef } from 'react';
import { type To, useNavigate } from 'react-router';
import { Changes } from '../holds/edit-form';
import { listChanges } from '../holds/argument-fields';
import { HoldCard } from '../holds/hold-card';
import { useShortcuts } from '../holds/use-shortcuts';
import { useViewer } from '../shell/viewer';
import { ButtonLink, Key } from '../ui/button';
import { Actions } from '../ui/page';
import { RunStatusBadge } from '../ui/run-status';
import { Empty, Loaded, Notice } from '../ui/states';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import { describeOutcome } from './describe-outcome';
import { LeadUp } from './hold-context';
import styles from './inbox.module.css';
import { type InboxRun, useHeldRun, type PastHold } from './use-held-run';
import type { Place } from './use-waiting';

const CLOSED = { parameters: null, viewerActions: [], tooFewApprovers: false };

// The parser is too heavy for the first screen.
const Markdown = lazy(async () => ({ default: (await import('../ui/markdown')).Markdown }));

/** One hold, which stays on the screen after it has been decided. */
export function OpenCard({ place: { runId, holdId }, next }: { place: Place; next?: To }) {
  return (
    <Loaded query={useHeldRun(runId)}>
      {({ node }) =>
        node?.__typename === 'AgentRun' ? <Card run={node} holdId={holdId} next={next} /> : <Gone />
      }
    </Loaded>
  );
}

function Card({ run, holdId, next }: { run: InboxRun; holdId: string; next?: To }) {
  const open = run.pendingApprovals.find(({ toolCallId }) => toolCallId === holdId);
  const past = run.holds.find(({ toolCallId }) => toolCallId === holdId);
  const hold = open ?? (past && { ...past, ...CLOSED });
  if (!hold) return <Gone />;
  return (
    <HoldCard
      run={run}
      hold={hold}
      conversation={<LeadUp run={run} callId={hold.callId} isOpen={Boolean(open)} />}
      outcome={open ? undefined : past && <Outcome run={run} hold={past} next={next} />}
      hasShortcuts
    />
  );
}

function Gone() {
  return (
    <Empty
      icon={SearchX}
      title="There is no such request"
      action={<ButtonLink to="/">Go to the inbox</ButtonLink>}
    >
      It may have been erased, or belong to another organization.
    </Empty>
  );
}

/** Who decided what, and how the run has gone since. */
function Outcome({ run, hold, next }: { run: InboxRun; hold: PastHold; next?: To }) {
  const { sentence, tone } = describeOutcome(hold, useViewer().user.id);
  const navigate = useNavigate();
  const path = `/runs/${run.id}`;
  useShortcuts({ o: () => void navigate(path) });
  return (
    <>
      <Notice tone={tone}>
        <Visible>{sentence}</Visible>
      </Notice>
      <LastWord hold={hold} />
      <Result run={run} />
      <Actions>
        {next && (
          <ButtonLink to={next} variant="primary" aria-keyshortcuts="n">
            Next request <Key>N</Key>
          </ButtonLink>
        )}
        <ButtonLink to={path} aria-keyshortcuts="o">
          Open the run <Key>O</Key>
        </ButtonLink>
      </Actions>
    </>
  );
}

function LastWord({ hold }: { hold: PastHold }) {
  const { reason, arguments: edit = null, result } = hold.decisions.at(-1) ?? {};
  const answer = typeof result === 'string' && result;
  if (!reason && !answer && edit === null) return null;
  return (
    <Fields>
      {reason && (
        <Labelled label="Reason">
          <Value value={reason} />
        </Labelled>
      )}
      {edit !== null && (
        <Labelled label="Changed">
          <Changes changes={listChanges(hold.arguments, edit)} />
        </Labelled>
      )}
      {answer && (
        <Labelled label="Answer">
          <Value value={answer} />
        </Labelled>
      )}
    </Fields>
  );
}

function Result({ run }: { run: InboxRun }) {
  const section = useRef<HTMLElement>(null);
  // Only after the viewer's own vote, which leaves the focus on the card's footer.
  useEffect(() => {
    section.current?.closest('footer:focus')?.scrollIntoView({ block: 'nearest' });
  }, [run.status]);
  return (
    <section ref={section} className={styles.result} aria-label="Result" aria-live="polite">
      <header>
        <h3>Result</h3>
        <RunStatusBadge status={run.status} />
      </header>
      {run.status === 'COMPLETED' && run.text && (
        <Suspense>
          <Markdown>{run.text}</Markdown>
        </Suspense>
      )}
      {run.errorMessage && (
        <p>
          <Visible>{run.errorMessage}</Visible>
        </p>
      )}
    </section>
  );
}
