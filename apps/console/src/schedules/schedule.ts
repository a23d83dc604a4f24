import { graphql, type ResultOf } from '../api/graphql';

export const ScheduleFragment = graphql(`
  fragment ScheduleSummary on Schedule {
    id
    name
    cron
    timeZone
    overlap
    agentName
    message
    version
    status
    nextTickAt
    runsAs {
      id
      email
    }
    lastTick {
      at
      outcome
      reason
    }
    lastRun {
      id
      status
    }
    viewerCanEdit
    viewerCanStop
  }
`);

export type Schedule = ResultOf<typeof ScheduleFragment>;

const DAYS = new Map([
  ['* *', 'Every day'],
  ['* 1-5', 'Weekdays'],
  ['* MON-FRI', 'Weekdays'],
  ['* 1', 'Mondays'],
  ['* MON', 'Mondays'],
  ['1 *', 'Every 1st'],
]);

/** Words for the commonest expressions. Any other is shown as it is. */
export function describeCron(cron: string): string | undefined {
  if (cron === '0 * * * *') return 'Every hour';
  const [, minute, hour, day, weekday] = /^(\d+) (\d+) (\S+) \* (\S+)$/.exec(cron) ?? [];
  const days = DAYS.get(`${day} ${weekday}`);
  return days && `${days} at ${hour?.padStart(2, '0')}:${minute?.padStart(2, '0')}`;
}
