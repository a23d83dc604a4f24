import { CirclePause } from 'lucide-react';
import { useState } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useChange, useGraphql } from '../api/use-graphql';
import { isAdmin, useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { Confirm } from '../ui/dialog';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import styles from './pauses.module.css';

/** A pause changes no run while none is at work, so no notice tells of it. */
const POLL_MS = 5000;

const PausesQuery = graphql(`
  query Pauses {
    viewer {
      organization {
        pauses {
          agentName
          reason
          isEverywhere
          pausedAt
          pausedBy {
            email
          }
        }
      }
    }
  }
`);

type Pause = ResultOf<typeof PausesQuery>['viewer']['organization']['pauses'][number];

function usePauses(): Pause[] {
  const { data } = useGraphql(PausesQuery, {}, { refetchInterval: POLL_MS });
  return data?.viewer.organization.pauses ?? [];
}

function describeScope({ agentName, isEverywhere }: Pause): string {
  return `${agentName ?? 'all agents'}${isEverywhere ? ' in every organization' : ''}`;
}

const Resume = graphql(`
  mutation ResumeAgents($input: ResumeAgentsInput!) {
    resumeAgents(input: $input) {
      changed
    }
  }
`);

const ResumeEverywhere = graphql(`
  mutation ResumeAgentsEverywhere($input: ResumeAgentsEverywhereInput!) {
    resumeAgentsEverywhere(input: $input) {
      changed
    }
  }
`);

export function PauseBanner() {
  const pauses = usePauses();
  if (pauses.length === 0) return null;
  return (
    <section className={styles.banner} aria-label="Pauses" aria-live="polite">
      {pauses.map((pause) => (
        <PauseRow key={describeScope(pause)} pause={pause} />
      ))}
    </section>
  );
}

function PauseRow({ pause }: { pause: Pause }) {
  const viewer = useViewer();
  const [isAsking, setIsAsking] = useState(false);
  const mayResume = pause.isEverywhere ? viewer.isOperator : isAdmin(viewer);
  return (
    <div className={styles.pause}>
      <CirclePause />
      <p>
        <strong>
          Paused: <Visible>{describeScope(pause)}</Visible>.
        </strong>{' '}
        By <Visible>{pause.pausedBy.email}</Visible>, <Time at={pause.pausedAt} />.
        {pause.isEverywhere && !mayResume && ' Only an operator can resume.'}
        {pause.reason && (
          <>
            {' '}
            Reason: <Visible>{pause.reason}</Visible>
          </>
        )}
      </p>
      {mayResume && (
        <Button
          size="small"
          aria-label={`Resume ${describeScope(pause)}`}
          onClick={() => setIsAsking(true)}
        >
          Resume
        </Button>
      )}
      {isAsking && <ResumeDialog pause={pause} onClose={() => setIsAsking(false)} />}
    </div>
  );
}

function ResumeDialog({ pause, onClose }: { pause: Pause; onClose: () => void }) {
  const organizationId = useViewer().organization.id;
  const here = useChange(Resume);
  const everywhere = useChange(ResumeEverywhere);
  const { agentName, isEverywhere } = pause;
  const others = usePauses()
    .map(describeScope)
    .filter((scope) => scope !== describeScope(pause));
  const still = others.length > 0 ? ` Still paused afterwards: ${others.join(', ')}.` : '';
  const resume = () => {
    if (isEverywhere) everywhere.mutate({ input: { agentName } }, { onSuccess: onClose });
    else here.mutate({ input: { organizationId, agentName } }, { onSuccess: onClose });
  };
  return (
    <Confirm
      title={`Resume ${describeScope(pause)}?`}
      description={`Runs that wait go on, and calls that were approved meanwhile are sent.${still}`}
      action="Resume"
      change={isEverywhere ? everywhere : here}
      onConfirm={resume}
      onClose={onClose}
    />
  );
}
