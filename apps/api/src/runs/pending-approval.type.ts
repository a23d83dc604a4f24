import type { Json } from '@holdpoint/core';
import { Field, Int, ObjectType } from '@nestjs/graphql';
import { enumOf } from '../graphql/enum-of';
import { Datetime, JsonScalar } from '../graphql/scalars';
import { User } from '../tenancy/user.type';

const PendingApprovalKind = enumOf('PendingApprovalKind', [
  'TOOL_CALL',
  'IN_DOUBT',
  'QUESTION',
  'INPUT',
]);

@ObjectType({ description: 'A hold: something that waits for a person.' })
export class PendingApproval {
  @Field({ description: 'The id of the hold, which a decision must name.' })
  toolCallId!: string;

  @Field(() => String, { nullable: true, description: 'The id of its ToolCall.' })
  callId?: string | null;

  @Field(() => PendingApprovalKind)
  kind!: string;

  @Field(() => String, { nullable: true })
  toolName?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  arguments?: Json;

  @Field(() => String, { nullable: true })
  reason?: string | null;

  @Field(() => Int)
  approvalsNeeded!: number;

  @Field(() => [User])
  approvedBy!: User[];

  @Field(() => Datetime, { nullable: true })
  expiresAt?: Date | string | number | null;

  @Field()
  viewerCanDecide!: boolean;
}
