import { graphql, type ResultOf } from '../api/graphql';
import { HoldFragment } from '../holds/hold';

export const TurnFragment = graphql(
  `
    fragment Turn on AgentRun {
      id
      agentName
      backend
      message
      files {
        id
        name
        size
      }
      status
      suspension {
        reason
      }
      isWaiting
      updatedAt
      finishedAt
      erasedAt
      errorMessage
      retryable
      viewerActions
      startedBy {
        email
      }
      pendingApprovals {
        ...OpenHold
      }
    }
  `,
  [HoldFragment],
);

export type TurnRun = ResultOf<typeof TurnFragment>;
