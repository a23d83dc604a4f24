import { TOOL_CALL_STATUSES } from '@holdpoint/contract';
import type { Json } from '@holdpoint/core';
import { Field, Int, ObjectType } from '@nestjs/graphql';
import { createEnumType, JsonScalar } from '../graphql/scalars';

const ToolCallStatus = createEnumType('ToolCallStatus', TOOL_CALL_STATUSES);

@ObjectType()
class ToolError {
  @Field()
  code!: string;

  @Field()
  message!: string;
}

@ObjectType()
export class ToolCall {
  @Field()
  id!: string;

  @Field()
  name!: string;

  @Field(() => JsonScalar, { nullable: true })
  arguments?: Json;

  @Field(() => ToolCallStatus)
  status!: string;

  @Field({ description: "The status under the AI SDK's name for it, such as output-available." })
  state!: string;

  @Field(() => JsonScalar, { nullable: true })
  result?: Json;

  @Field(() => ToolError, { nullable: true })
  error?: ToolError | null;

  @Field({ description: 'Whether it failed in a way that may have followed its effect.' })
  isUnsure!: boolean;

  @Field(() => Int, { nullable: true })
  durationMs?: number | null;

  @Field(() => String, { nullable: true })
  workspaceLabel?: string | null;

  @Field(() => [String])
  receiptRefs!: string[];
}
