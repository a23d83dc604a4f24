import { SearchX } from 'lucide-react';
import type { To } from 'react-router';
import { HoldCard } from '../holds/hold-card';
import { ButtonLink } from '../ui/button';
import { Empty, Loaded } from '../ui/states';
import { LeadUp } from './hold-context';
import { Outcome } from './outcome';
import { type InboxRun, useHeldRun } from './use-held-run';
import type { Place } from './use-waiting';

const CLOSED = { parameters: null, viewerActions: [], tooFewApprovers: false };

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
