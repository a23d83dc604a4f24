import { Link } from 'react-router';
import { FileLinks } from '../ui/file-links';
import { formatDate } from '../ui/format';
import { Section } from '../ui/page';
import { RunStatusBadge } from '../ui/run-status';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import styles from './run.module.css';
import type { Run } from './use-run';

export function Details({ run }: { run: Run }) {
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
