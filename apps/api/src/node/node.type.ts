import { Field, ID, InterfaceType } from '@nestjs/graphql';

export interface TypedNode {
  __typename: string;
  id: string;
}

@InterfaceType({ resolveType: (node: TypedNode) => node.__typename })
export abstract class Node {
  @Field(() => ID)
  id!: string;
}
