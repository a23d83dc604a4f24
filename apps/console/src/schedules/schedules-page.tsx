import { CalendarClock } from 'lucide-react';
import { graphql } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { AddButton } from '../ui/dialog';
import { Page } from '../ui/page';
import { NextPage, Paged } from '../ui/pager';
import { Empty } from '../ui/states';
import { ListTable } from '../ui/table';
import { ScheduleFragment } from './schedule';
import { NewSchedule } from './schedule-dialogs';
import { ScheduleRow } from './schedule-row';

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
