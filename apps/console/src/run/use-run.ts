import { graphql, type ResultOf } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { HoldFragment, TermsFragment } from '../holds/hold';

const RunQuery = graphql(
  `
    query Run($id: ID!) {
      node(id: $id) {
        __typename
        ... on AgentRun {
          id
          agentName
          agentVersion
          model
          backend
          status
          context
          files {
            id
            name
            size
          }
          conversation {
            id
          }
          createdAt
          updatedAt
          finishedAt
          erasedAt
          stepCount
          isWaiting
          schedule {
            name
          }
          forkedFrom
          errorCode
          errorMessage
          retryable
          startedBy {
            id
            email
          }
          usage {
            inputTokens
            outputTokens
            costUsd
          }
          suspension {
            reason
            missing
          }
          parent {
            id
            agentName
          }
          children {
            id
            agentName
            status
          }
          pendingApprovals {
            ...OpenHold
          }
          canCancel: permission(action: "agent:run:cancel")
          canRetry: permission(action: "agent:run:retry")
          canFork: permission(action: "agent:run:create")
        }
      }
    }
  `,
  [HoldFragment],
);

/** Apart from the run, so that a record that cannot be read does not take the whole page with it. */
const CourseQuery = graphql(
  `
    query RunCourse($id: ID!) {
      node(id: $id) {
        __typename
        ... on AgentRun {
          steps {
            number
            firstEvent
            isSettled
            usage {
              inputTokens
              outputTokens
              costUsd
            }
          }
          spans {
            kind
            step
            startedAt
            endedAt
          }
          holds {
            ...Terms
            outcome
            decisions {
              by {
                id
                email
              }
              result
            }
          }
        }
      }
    }
  `,
  [TermsFragment],
);

type RunIn<Data extends { node: unknown }> = Extract<Data['node'], { __typename: 'AgentRun' }>;

export type Run = RunIn<ResultOf<typeof RunQuery>>;
export type Course = Omit<RunIn<ResultOf<typeof CourseQuery>>, '__typename'>;
export type Step = Course['steps'][number];
export type Span = Course['spans'][number];

const NO_COURSE: Course = { steps: [], spans: [], holds: [] };

export function useRun(id: string) {
  return useGraphql(RunQuery, { id }, { live: (changed) => changed.id === id });
}

export function useCourse(id: string): Course {
  const node = useGraphql(CourseQuery, { id }, { live: (changed) => changed.id === id }).data?.node;
  return node?.__typename === 'AgentRun' ? node : NO_COURSE;
}
