import { graphql, type ResultOf } from '../api/graphql';

export const OverviewQuery = graphql(`
  query Overview($days: Int!, $timeZone: String!) {
    overview(days: $days, timeZone: $timeZone) {
      isPartial
      total {
        runs
        completed
        failed
        unfinished
        costUsd
        unpriced
        decisions
        medianWaitMs
        p95WaitMs
        failures {
          code
          count
        }
      }
      days {
        date
        completed
        failed
        cancelled
        unfinished
        costUsd
        medianWaitMs
        p95WaitMs
      }
    }
  }
`);

export type Overview = ResultOf<typeof OverviewQuery>['overview'];
export type Day = Overview['days'][number];
