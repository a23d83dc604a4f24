import { createContext, use } from 'react';
import { graphql, type ResultOf } from '../api/graphql';

export const ViewerQuery = graphql(`
  query Viewer {
    viewer {
      role
      groups
      isOperator
      user {
        id
        email
      }
      organizations {
        id
        name
      }
      organization {
        id
        name
      }
    }
  }
`);

export type Viewer = ResultOf<typeof ViewerQuery>['viewer'];

export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error('Only a screen inside the shell has a viewer.');
  return viewer;
}

/** Only decides what to offer. The API decides what is allowed. */
export function isAdmin({ role }: Viewer): boolean {
  return role === 'OWNER' || role === 'ADMIN';
}
