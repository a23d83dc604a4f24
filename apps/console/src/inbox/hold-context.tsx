import { Link } from 'react-router';
import { FileLinks } from '../ui/file-links';
import { formatCount } from '../ui/format';
import { Fields, Labelled, Value } from '../ui/value';
import { Visible } from '../ui/visible';
import styles from './hold-context.module.css';
import type { InboxRun } from './use-held-run';

interface LeadUpProps {
  run: InboxRun;
  callId: string | null;
  isOpen: boolean;
}

/** What was said and done before the hold. The agent's words stay plain text, with no links. */
export function LeadUp({ run, callId, isOpen }: LeadUpProps) {
  const turns = run.conversation?.runs.edges.map(({ node }) => node) ?? [];
  const earlier = takeBefore(turns, run.id);
  const calls = takeBefore(run.toolCalls, callId);
  return (
    <div className={styles.leadUp}>
      {earlier.length > 0 && (
        <details>
          <summary>Just before this</summary>
          {earlier.map(({ id, message, text }) => (
            <div key={id} className={styles.leadUp}>
              <Said by="Person">{message}</Said>
              <Said by="Agent">{text}</Said>
            </div>
          ))}
        </details>
      )}
      <Said by="Person" files={run.files}>
        {run.message}
      </Said>
      {calls.length > 0 && (
        <details>
          <summary>The agent first made {formatCount(calls.length, 'other call')}</summary>
          {calls.map((call) => (
            <Call key={call.id} call={call} />
          ))}
        </details>
      )}
      {isOpen && <Said by="Agent">{run.text}</Said>}
      {run.conversation && (
        <Link to={`/chat/${run.conversationId}`}>Read the whole conversation</Link>
      )}
    </div>
  );
}

interface SaidProps {
  by: string;
  files?: InboxRun['files'];
  children: string;
}

function Said({ by, files = [], children }: SaidProps) {
  if (!children) return null;
  return (
    <div className={styles.said}>
      <span>{by}</span>
      <div>
        <Value value={children} />
        <FileLinks files={files} />
      </div>
    </div>
  );
}

function Call({ call }: { call: InboxRun['toolCalls'][number] }) {
  return (
    <Fields>
      <Labelled label={<Visible>{call.name}</Visible>}>
        <Value value={call.arguments} depth={2} />
      </Labelled>
      <Labelled label={call.error ? 'Error' : 'Result'}>
        <Value value={call.error?.message ?? call.result} depth={2} />
      </Labelled>
    </Fields>
  );
}

function takeBefore<Each extends { id: string }>(list: Each[], id: string | null): Each[] {
  const at = list.findIndex((each) => each.id === id);
  return list.slice(0, Math.max(at, 0));
}
