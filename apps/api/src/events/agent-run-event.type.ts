import { Field, Int, ObjectType } from '@nestjs/graphql';
import { Datetime, JsonScalar } from '../graphql/scalars';
import { ToolCall } from '../runs/tool-call.type';

@ObjectType()
export class AgentRunEvent {
  @Field(() => Int, { description: 'From 1 in each run, with no gaps.' })
  sequence!: number;

  @Field()
  type!: string;

  @Field(() => JsonScalar)
  payload!: object;

  @Field(() => ToolCall, { nullable: true, description: 'The call as it stood at this event.' })
  toolCall!: ToolCall | null;

  @Field(() => Datetime)
  createdAt!: Date;
}
