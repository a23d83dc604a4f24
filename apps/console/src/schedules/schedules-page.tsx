import { CalendarClock, Plus } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { Card, Page } from '../ui/page';
import { NextPage, Pager, usePages } from '../ui/pager';
import { Empty, Loaded } from '../ui/states';
import { ActionsHeading, Table } from '../ui/table';
import { ScheduleFragment } from './schedule';
import { NewSchedule } from './schedule-dialogs';
import { ScheduleRow } from './schedule-row';

const Schedules = graphql(
  `
    query Schedules($after: CursorKey) {
      viewer {
        organization {
          schedules(first: 25, after: $after) {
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
  const pages = usePages();
  // A tick that starts no run announces nothing, so the list is polled.
  const query = useGraphql(
    Schedules,
    { after: pages.after },
    { keepsPrevious: true, refetchInterval: 3000 },
  );
  const [isCreating, setCreating] = useState(false);
  const canCreate = useViewer().role !== 'VIEWER';
  return (
    <Page
      title="Schedules"
      description="Runs that start by themselves, as the member who scheduled them."
      actions={
        canCreate && (
          <Button variant="primary" onClick={() => setCreating(true)}>
            <Plus /> New schedule
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {({ viewer }) => {
          const { edges, pageInfo } = viewer.organization.schedules;
          return (
            <>
              {edges.length === 0 ? (
                <NoSchedules />
              ) : (
                <Table label="Schedules">
                  <thead>
                    <tr>
                      <th>Schedule</th>
                      <th data-wide>When</th>
                      <th data-wide>Next run</th>
                      <th data-wide>Last time</th>
                      <ActionsHeading />
                    </tr>
                  </thead>
                  <tbody>
                    {edges.map(({ node }) => (
                      <ScheduleRow key={node.id} schedule={node} />
                    ))}
                  </tbody>
                </Table>
              )}
              <Pager pages={pages} pageInfo={pageInfo} />
            </>
          );
        }}
      </Loaded>
      {isCreating && <NewSchedule onClose={() => setCreating(false)} />}
    </Page>
  );
}

function NoSchedules() {
  return (
    <Card>
      <Empty icon={CalendarClock} title="No schedules">
        A schedule starts an agent at set times. Its held calls still wait in the inbox.
      </Empty>
    </Card>
  );
}
