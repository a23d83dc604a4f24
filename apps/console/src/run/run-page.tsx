import { SearchX } from 'lucide-react';
import { useState } from 'react';
import { useParams, Link } from 'react-router';
import { hasCode } from '../api/api-error';
import { HoldCard } from '../holds/hold-card';
import { describeOutcome } from '../inbox/describe-outcome';
import { useViewer } from '../shell/viewer';
import { ButtonLink } from '../ui/button';
import { FileLinks } from '../ui/file-links';
import { formatDate } from '../ui/format';
import { BackLink, Page, Section } from '../ui/page';
import { RunStatusBadge } from '../ui/run-status';
import { Empty, Loaded, Notice } from '../ui/states';
import { Time } from '../ui/time';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import { Figures } from './figures';
import { RunActions } from './run-actions';
import styles from './run.module.css';
import { Standing } from './standing';
import { Timeline } from './timeline/timeline';
import { type Run, type RunTimeline, useRun, useTimeline } from './use-run';
import { Waterfall } from './waterfall/waterfall';

const BACK = <BackLink to="/runs">Runs</BackLink>;

export function RunPage() {
  const { runId = '' } = useParams();
  const query = useRun(runId);
  const node = query.data?.node;
  if (node?.__typename === 'AgentRun') return <Inspector key={node.id} run={node} />;
  return (
    <Page title="Run" back={BACK}>
      {hasCode(query.error, 'INVALID') ? (
        <NoSuchRun />
      ) : (
        <Loaded query={query}>{() => <NoSuchRun />}</Loaded>
      )}
    </Page>
  );
}

function Inspector({ run }: { run: Run }) {
  const { steps, spans, holds } = useTimeline(run.id);
  const origin = (
    <div className={styles.origin}>
      <RunStatusBadge status={run.status} />
      <span>
        Started <Time at={run.createdAt} /> by <Visible>{run.startedBy.email}</Visible>
      </span>
    </div>
  );
  return (
    <Page
      title={run.agentName}
      back={BACK}
      description={origin}
      actions={<RunActions run={run} steps={steps} />}
    >
      <OpenHolds run={run} holds={holds} />
      <Standing run={run} />
      <Figures run={run} />
      <div className={styles.columns}>
        <div className={styles.aside}>
          {spans.length > 0 && <Waterfall spans={spans} />}
          <Details run={run} />
        </div>
        {!run.erasedAt && (
          <Section title="Timeline">
            <Timeline run={run} steps={steps} />
          </Section>
        )}
      </div>
    </Page>
  );
}

function NoSuchRun() {
  return (
    <Empty
      icon={SearchX}
      title="There is no such run"
      action={<ButtonLink to="/runs">See all runs</ButtonLink>}
    >
      It may belong to another organization, or you may not be allowed to see it.
    </Empty>
  );
}

/** A card keeps its place once it is decided, so that the next one never slides under the pointer. */
function OpenHolds({ run, holds }: { run: Run; holds: RunTimeline['holds'] }) {
  const open = run.pendingApprovals;
  const [seen, setSeen] = useState(open);
  const arrivals = open.filter(({ toolCallId }) => !findHold(seen, toolCallId));
  if (arrivals.length > 0) setSeen([...seen, ...arrivals]);

  return seen.map((hold) => {
    const current = findHold(open, hold.toolCallId);
    const past = findHold(holds, hold.toolCallId);
    const outcome = current ? undefined : <Outcome hold={past} />;
    return (
      <HoldCard
        key={hold.toolCallId}
        run={run}
        hold={current ?? { ...hold, ...past }}
        outcome={outcome}
        hasShortcuts={seen.length === 1}
      />
    );
  });
}

function Outcome({ hold }: { hold: RunTimeline['holds'][number] | undefined }) {
  const { user } = useViewer();
  const words = hold && describeOutcome(hold, user.id);
  return (
    <Notice tone={words?.tone}>
      <Visible>{words?.sentence ?? 'This no longer waits for a decision.'}</Visible>
    </Notice>
  );
}

function findHold<Hold extends { toolCallId: string }>(holds: Hold[], id: string) {
  return holds.find(({ toolCallId }) => toolCallId === id);
}

function Details({ run }: { run: Run }) {
  const { parent, children, forkedFrom, context, files } = run;
  return (
    <>
      {files.length > 0 && (
        <Section title="Files">
          <FileLinks files={files} />
        </Section>
      )}
      {children.length > 0 && (
        <Section title="Sub-agents">
          <ul className={styles.children}>
            {children.map(({ id, agentName, status }) => (
              <li key={id}>
                <Link to={`/runs/${id}`}>{agentName}</Link>
                <RunStatusBadge status={status} />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title="Details">
        <Fields>
          <Labelled label="Run">
            <code>{run.id}</code>
          </Labelled>
          <Labelled label="Version">
            <code title={run.agentVersion}>{run.agentVersion.slice(0, 12)}</code>
          </Labelled>
          <Labelled label="Model">
            <Visible>{run.backend ? `${run.model} (${run.backend})` : run.model}</Visible>
          </Labelled>
          <Labelled label="Started">{formatDate(run.createdAt)}</Labelled>
          {run.finishedAt && <Labelled label="Ended">{formatDate(run.finishedAt)}</Labelled>}
          {parent && (
            <Labelled label="Called by">
              <Link to={`/runs/${parent.id}`}>{parent.agentName}</Link>
            </Labelled>
          )}
          {!parent && run.conversation && (
            <Labelled label="Part of">
              <Link to={`/chat/${run.conversation.id}`}>A conversation</Link>
            </Labelled>
          )}
          {run.schedule && (
            <Labelled label="Schedule">
              <Link to="/schedules">
                <Visible>{run.schedule.name}</Visible>
              </Link>
            </Labelled>
          )}
          {forkedFrom && (
            <Labelled label="Forked from">
              <Link to={`/runs/${forkedFrom}`}>The original run</Link>
            </Labelled>
          )}
        </Fields>
      </Section>
      {Object.keys(context ?? {}).length > 0 && (
        <Section title="Context">
          <Value value={context} />
        </Section>
      )}
    </>
  );
}
