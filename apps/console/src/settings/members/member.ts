import { graphql, type ResultOf } from '../../api/graphql';

export const ListedMember = graphql(`
  fragment ListedMember on Member {
    role
    groups
    version
    createdAt
    user {
      id
      email
    }
  }
`);

export type Member = ResultOf<typeof ListedMember>;
