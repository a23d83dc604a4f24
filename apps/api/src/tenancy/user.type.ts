import { Field, ObjectType } from '@nestjs/graphql';
import { Node } from '../node/node.type';

@ObjectType({ implements: Node })
export class User extends Node {
  @Field()
  email!: string;
}
