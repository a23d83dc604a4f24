import { CalendarClock } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../api/graphql';
import { useChange } from '../api/use-graphql';
import lists from '../settings/lists.module.css';
import { useViewer } from '../shell/viewer';
import { Badge } from '../ui/badge';
import { AddButton } from '../ui/dialog';
import { Page } from '../ui/page';
import { NextPage, Paged } from '../ui/pager';
import { RunStatusBadge } from '../ui/run-status';
import { Empty, ErrorNotice } from '../ui/states';
import { ListTable, RowButton } from '../ui/table';
import { Time } from '../ui/time';
import { Visible } from '../ui/visible';
import { describeCron, type Schedule, ScheduleFragment } from './schedule';
import { DeleteSchedule, EditSchedule, NewSchedule } from './schedule-dialogs';
import styles from './schedules.module.css';

const Schedules = graphql(
  `
    query Schedules($after: CursorKey) {
      viewer {
        organization {
          page: schedules(first: 25, after: $after) {
            edges {
              node {
                ...ScheduleSummary
              }
            }
            pageInfo {
              ...NextPage
            }
          }
        }
      }
    }
  `,
  [ScheduleFragment, NextPage],
);

export function SchedulesPage() {
  const canCreate = useViewer().role !== 'VIEWER';
  return (
    <Page
      title="Schedules"
      description="Runs that start by themselves, as the member who scheduled them."
      actions={canCreate && <AddButton label="New schedule" dialog={NewSchedule} />}
    >
      {/* A tick that starts no run announces nothing, so the list is polled. */}
      <Paged query={Schedules} refetchInterval={3000}>
        {(schedules) => (
          <ListTable
            label="Schedules"
            columns={['Schedule', { wide: 'When' }, { wide: 'Next run' }, { wide: 'Last time' }]}
            hasActions
            empty={
              <Empty icon={CalendarClock} title="No schedules">
                A schedule starts an agent at set times. Its held calls still wait in the inbox.
              </Empty>
            }
          >
            {schedules.map((schedule) => (
              <ScheduleRow key={schedule.id} schedule={schedule} />
            ))}
          </ListTable>
        )}
      </Paged>
    </Page>
  );
}

const Pause = graphql(`
  mutation PauseSchedule($input: ScheduleInput!) {
    pauseSchedule(input: $input) {
      __typename
    }
  }
`);

const Resume = graphql(`
  mutation ResumeSchedule($input: ScheduleInput!) {
    resumeSchedule(input: $input) {
      __typename
    }
  }
`);

interface Props {
  schedule: Schedule;
}

function ScheduleRow({ schedule }: Props) {
  return (
    <tr>
      <th scope="row" className={lists.name}>
        <Visible>{schedule.name}</Visible>
        <div className={lists.note}>
          {schedule.agentName} · as <Visible>{schedule.runsAs.email}</Visible>
        </div>
        <div className={styles.narrow}>
          <div>
            <When schedule={schedule} />
          </div>
          <div>
            {schedule.nextTickAt && 'Next run '}
            <Next schedule={schedule} />
          </div>
          {schedule.lastTick && (
            <div>
              <Last schedule={schedule} />
            </div>
          )}
        </div>
      </th>
      <td data-wide>
        <When schedule={schedule} />
      </td>
      <td data-wide>
        <Next schedule={schedule} />
      </td>
      <td data-wide className={styles.last}>
        <Last schedule={schedule} />
      </td>
      <td>
        <RowActions schedule={schedule} />
      </td>
    </tr>
  );
}

function When({ schedule: { cron, timeZone } }: Props) {
  return (
    <>
      {describeCron(cron) ?? <code>{cron}</code>}
      <div className={lists.note}>{timeZone}</div>
    </>
  );
}

function Next({ schedule: { status, nextTickAt } }: Props) {
  if (nextTickAt) return <Time at={nextTickAt} />;
  return status === 'PAUSED' ? <Badge>Paused</Badge> : <Badge tone="danger">Stopped</Badge>;
}

function Last({ schedule: { lastTick, lastRun } }: Props) {
  if (!lastTick) return <span className={lists.note}>Not yet</span>;
  const { at, outcome, reason } = lastTick;
  const run = lastRun && (
    <Link to={`/runs/${lastRun.id}`} className={styles.run}>
      {outcome === 'STARTED' ? <RunStatusBadge status={lastRun.status} /> : <Badge>Skipped</Badge>}
    </Link>
  );
  return (
    <>
      <div className={styles.outcome}>
        {outcome === 'REFUSED' ? <Badge tone="danger">Not started</Badge> : run}
        <span className={lists.note}>
          <Time at={at} />
        </span>
      </div>
      {reason && (
        <div className={lists.note}>
          <Visible>{reason}</Visible>
        </div>
      )}
    </>
  );
}

function RowActions({ schedule }: Props) {
  const { id, status, viewerCanEdit, viewerCanStop } = schedule;
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const [pause, resume] = [useChange(Pause), useChange(Resume)];
  const isActive = status === 'ACTIVE';
  const toggle = isActive ? pause : resume;
  const props = { schedule, onClose: () => setDialog(undefined) };
  return (
    <>
      <div className={lists.buttons}>
        {viewerCanEdit && <RowButton action="Edit" onClick={() => setDialog('edit')} />}
        {(isActive ? viewerCanStop : viewerCanEdit) && (
          <RowButton
            action={isActive ? 'Pause' : 'Resume'}
            isBusy={toggle.isPending}
            // A stop is never refused for being stale.
            onClick={() =>
              toggle.mutate({
                input: { scheduleId: id, expectedVersion: isActive ? null : schedule.version },
              })
            }
          />
        )}
        {viewerCanStop && <RowButton action="Delete" onClick={() => setDialog('delete')} />}
      </div>
      <ErrorNotice error={toggle.error} />
      {dialog === 'edit' && <EditSchedule {...props} />}
      {dialog === 'delete' && <DeleteSchedule {...props} />}
    </>
  );
}
