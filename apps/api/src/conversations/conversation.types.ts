import { Field, ID, ObjectType } from '@nestjs/graphql';
import { connectionOf } from '../graphql/connection';
import { enumOf } from '../graphql/enum-of';
import { Datetime } from '../graphql/scalars';
import { Node } from '../node/node.type';
import { ToolCall } from '../runs/tool-call.type';

const MessageRole = enumOf('MessageRole', ['USER', 'ASSISTANT']);

@ObjectType({ implements: Node, description: "One member's runs with one agent, in order." })
export class Conversation extends Node {
  @Field(() => String, { nullable: true })
  title!: string | null;

  @Field()
  agentName!: string;

  @Field(() => Datetime)
  createdAt!: Date;

  @Field(() => Datetime)
  updatedAt!: Date;
}

@ObjectType({ description: 'What the member sent, or one step of the answer.' })
class Message {
  @Field(() => ID)
  runId!: string;

  @Field(() => MessageRole)
  role!: string;

  @Field()
  text!: string;

  @Field(() => String, { nullable: true })
  reasoning?: string;

  @Field(() => [ToolCall])
  toolCalls!: ToolCall[];
}

export const ConversationConnection = connectionOf('Conversation', () => Conversation);
export const MessageConnection = connectionOf('Message', () => Message);
