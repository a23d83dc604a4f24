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
          toolNames
          suggestions
          hasDemo
          defaultBackend
        }
        backends {
          name
          label
          model
        }
      }
    }
  }
`);

export type Catalogue = ResultOf<typeof AgentsQuery>['viewer']['organization'];
export type Agent = Catalogue['agents'][number];

export function useAgents() {
  return useGraphql(AgentsQuery, {});
}

export function agentPath(name: string): string {
  return `/agents/${encodeURIComponent(name)}`;
}

/** No agent's name starts with an underscore. */
export const NEW_AGENT_PATH = '/agents/_new';
