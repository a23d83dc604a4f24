import { useState } from 'react';
import { HoldCard } from '../holds/hold-card';
import { outcomeInWords } from '../inbox/outcome-words';
import { useViewer } from '../shell/viewer';
import { Notice } from '../ui/states';
import { Visible } from '../ui/visible';
import type { RunTimeline, Run } from './use-run';

/** A card keeps its place once it is decided, so that the next one never slides under the pointer. */
export function OpenHolds({ run, holds }: { run: Run; holds: RunTimeline['holds'] }) {
  const open = run.pendingApprovals;
  const [seen, setSeen] = useState(open);
  const arrivals = open.filter(({ toolCallId }) => !holdIn(seen, toolCallId));
  if (arrivals.length > 0) setSeen([...seen, ...arrivals]);

  return seen.map((hold) => {
    const current = holdIn(open, hold.toolCallId);
    const past = holdIn(holds, hold.toolCallId);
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
  const words = hold && outcomeInWords(hold, user.id);
  return (
    <Notice tone={words?.tone}>
      <Visible>{words?.sentence ?? 'This no longer waits for a decision.'}</Visible>
    </Notice>
  );
}

function holdIn<Hold extends { toolCallId: string }>(holds: Hold[], id: string) {
  return holds.find(({ toolCallId }) => toolCallId === id);
}
