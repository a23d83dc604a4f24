import { Brain, ChevronRight, CircleCheck, CircleSlash, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { Markdown } from '../ui/markdown';
import { Value } from '../ui/value';
import { Visible } from '../ui/visible';
import type { Call, Decided, Part } from './answer-parts';
import styles from './turn.module.css';

const CALL_STATUSES = {
  RUNNING: ['Running', 'accent'],
  HELD: ['Waiting', 'warning'],
  IN_DOUBT: ['In doubt', 'warning'],
  SUCCEEDED: ['Done', 'success'],
  FAILED: ['Failed', 'danger'],
  DENIED: ['Denied', 'neutral'],
  CANCELLED: ['Cancelled', 'neutral'],
} as const;

const OUTCOMES = {
  approved: 'Approved',
  counted: 'One approval given',
  denied: 'Denied',
  replaced: 'Changed',
  expired: 'Nobody decided in time',
  cancelled: 'Stopped before a decision',
  withdrawn: 'Withdrawn: the database had lost nothing',
  late_result: 'The answer to the call arrived after all',
  child_ended: 'The agent that asked has ended',
} satisfies Record<Decided['outcome'], string>;

export function AnswerPart({ part }: { part: Part }) {
  switch (part.kind) {
    case 'text':
      return <Markdown>{part.text}</Markdown>;
    case 'reasoning':
      return (
        <Fold
          summary={
            <>
              <Brain />
              Reasoning
            </>
          }
        >
          <Markdown>{part.text}</Markdown>
        </Fold>
      );
    case 'call':
      return <ToolUse call={part.call} />;
    case 'decision':
      return <Decision decided={part.decided} />;
  }
}

function ToolUse({ call }: { call: Call }) {
  const [label, tone] = CALL_STATUSES[call.status];
  return (
    <Fold
      summary={
        <>
          <Wrench />
          <Visible>{call.name}</Visible> <Badge tone={tone}>{label}</Badge>
        </>
      }
    >
      <h3>Arguments</h3>
      <div>
        <Value value={call.arguments} />
      </div>
      {(call.error ?? call.status === 'SUCCEEDED') && (
        <>
          <h3>{call.error ? 'Error' : 'Result'}</h3>
          <div>
            <Value value={call.error?.message ?? call.result} />
          </div>
        </>
      )}
    </Fold>
  );
}

function Decision({ decided: { outcome, by, reason, arguments: edit } }: { decided: Decided }) {
  const { user } = useViewer();
  const words = [
    OUTCOMES[outcome],
    by && ` by ${by.id === user.id ? 'you' : by.email}`,
    outcome === 'approved' && edit !== undefined && ', with changes',
    by && reason && `: ${reason}`,
  ];
  return (
    <p className={styles.note}>
      {outcome === 'approved' || outcome === 'counted' ? <CircleCheck /> : <CircleSlash />}
      <Visible>{words.filter(Boolean).join('')}</Visible>
    </p>
  );
}

/** Its content is rendered only while it is open. */
function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className={styles.fold} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {summary}
        <ChevronRight />
      </summary>
      {isOpen && <div>{children}</div>}
    </details>
  );
}
