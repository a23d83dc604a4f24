import { graphql, type ResultOf } from '../api/graphql';
import { useGraphql } from '../api/use-graphql';

const AgentsQuery = graphql(`
  query Agents {
    viewer {
      organization {
        agents {
          id
          name
          description
          version
          isPublished
          viewerCanStart
          toolNames
          suggestions
          defaultBackend
        }
      }
    }
  }
`);

export type Agent = ResultOf<typeof AgentsQuery>['viewer']['organization']['agents'][number];

export function useAgents() {
  return useGraphql(AgentsQuery, {});
}

export function toAgentPath(nameOrId: string): string {
  return `/agents/${encodeURIComponent(nameOrId)}`;
}

/** No agent's name starts with an underscore. */
export const NEW_AGENT_PATH = '/agents/_new';
