import { graphql, type ResultOf } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';
import { RunFragment, TermsFragment } from '../holds/hold';

const HeldRunQuery = graphql(
  `
    query HeldRun($id: ID!) {
      node(id: $id) {
        __typename
        ... on AgentRun {
          ...RunWithHolds
          conversationId
          message
          text
          toolCalls {
            id
            name
            arguments
            result
            error {
              message
            }
          }
          conversation {
            runs(last: 4) {
              edges {
                node {
                  id
                  message
                  text
                }
              }
            }
          }
          holds {
            ...Terms
            outcome
            decisions {
              by {
                id
                email
              }
              reason
              arguments
              result
            }
          }
        }
      }
    }
  `,
  [RunFragment, TermsFragment],
);

export type InboxRun = Extract<ResultOf<typeof HeldRunQuery>['node'], { __typename: 'AgentRun' }>;
export type PastHold = InboxRun['holds'][number];

export function useHeldRun(id: string) {
  return useGraphql(HeldRunQuery, { id }, { live: (run) => run.id === id });
}
