import { graphql } from './graphql';

export const CancelRun = graphql(`
  mutation CancelRun($id: ID!) {
    cancelAgentRun(input: { agentRunId: $id }) {
      __typename
    }
  }
`);

export const RetryRun = graphql(`
  mutation RetryRun($id: ID!, $budget: JSON) {
    retryAgentRun(input: { agentRunId: $id, budget: $budget }) {
      __typename
    }
  }
`);
