import {
  HOLD_ACTIONS,
  HOLD_KINDS,
  type HoldAction,
  HOLD_OUTCOMES,
  type Json,
} from '@holdpoint/contract';
import { Field, Int, InterfaceType, ObjectType } from '@nestjs/graphql';
import { Datetime, createEnumType, JsonScalar } from '../graphql/scalars';
import { User } from '../tenancy/user';

const PendingApprovalKind = createEnumType('PendingApprovalKind', HOLD_KINDS);
const HoldActionEnum = createEnumType('HoldAction', HOLD_ACTIONS);
export const HoldRuleSource = createEnumType('HoldRuleSource', ['AGENT', 'ORGANIZATION']);
const HoldOutcome = createEnumType('HoldOutcome', HOLD_OUTCOMES);

@ObjectType({ description: 'A rule that a hold must meet, as it stood when it held the call.' })
class HoldRule {
  @Field(() => String, { nullable: true })
  name?: string;

  @Field(() => HoldRuleSource)
  source!: string;

  @Field(() => String, { nullable: true })
  when?: string;

  @Field(() => [String], {
    nullable: true,
    description: 'Null for owners, admins and the member who started the run.',
  })
  by?: string[];

  @Field(() => Int)
  quorum!: number;

  @Field()
  notRequester!: boolean;

  @Field(() => Int, { description: "How many of the hold's approvals count for this rule." })
  approvals!: number;
}

@ObjectType({ description: "One member's vote on a hold." })
class HoldDecision {
  @Field(() => User)
  by!: User;

  @Field()
  approved!: boolean;

  @Field(() => String, { nullable: true })
  reason?: string;

  @Field(() => JsonScalar, { nullable: true, description: 'What they changed the arguments to.' })
  arguments?: Json;

  @Field(() => JsonScalar, { nullable: true, description: 'The answer or result that they gave.' })
  result?: Json;
}

@InterfaceType({ description: 'What a hold asks, and of whom.' })
abstract class HoldTerms {
  @Field({ description: 'The id of the hold, which a decision must name.' })
  toolCallId!: string;

  @Field(() => String, { nullable: true, description: 'The id of its ToolCall.' })
  callId?: string;

  @Field(() => PendingApprovalKind)
  kind!: string;

  @Field(() => String, { nullable: true })
  toolName?: string;

  @Field(() => String, { nullable: true, description: 'What the tool says that it does.' })
  toolDescription?: string;

  @Field(() => Datetime, { nullable: true })
  openedAt?: Date;

  @Field(() => Datetime, {
    nullable: true,
    description:
      'When a call in doubt, or an identical one, was last sent. Null if the doubt is about another call or a restore.',
  })
  sentAt?: Date;

  @Field(() => String, {
    nullable: true,
    description: 'The key that a call in doubt was sent with.',
  })
  idempotencyKey?: string;

  @Field(() => String, {
    nullable: true,
    description: "The agent that asks, if not the run's own.",
  })
  subAgentName?: string;

  @Field(() => JsonScalar, { nullable: true })
  arguments?: Json;

  @Field(() => JsonScalar, {
    nullable: true,
    description: 'What an approver says a call in doubt returned. An approval agrees with it.',
  })
  result?: Json;

  @Field(() => String, { nullable: true })
  reason?: string;

  @Field(() => [HoldRule], { description: 'All must be met. With none, one approval is enough.' })
  rules!: HoldRule[];

  @Field(() => Int, { description: 'The largest quorum among its rules.' })
  approvalsNeeded!: number;

  @Field(() => [User])
  approvedBy!: User[];

  @Field(() => Datetime, { nullable: true })
  expiresAt?: Date;
}

@ObjectType({
  implements: HoldTerms,
  description: 'A hold that is open: something that waits for a person.',
})
export class PendingApproval extends HoldTerms {
  @Field(() => JsonScalar, {
    nullable: true,
    description: 'The JSON Schema that edited arguments must meet. Null if they cannot be edited.',
  })
  parameters?: Json;

  @Field({
    description: 'It was open before a restore, which may have forgotten that the call was made.',
  })
  isAfterRestore!: boolean;

  @Field()
  viewerCanDecide!: boolean;

  @Field(() => [HoldActionEnum], {
    description:
      'What the caller can do about it, in the order to offer. DENY, DECLINE and LEAVE_UNKNOWN are sent as approved: false, and the rest as approved: true. EDIT goes with arguments, ANSWER and RECORD_RESULT with a result.',
  })
  viewerActions!: HoldAction[];
}

@ObjectType({
  implements: HoldTerms,
  description: 'A hold, open or settled, with what was decided on it.',
})
export class Hold extends HoldTerms {
  @Field(() => [HoldDecision], { description: 'Oldest first.' })
  decisions!: HoldDecision[];

  @Field(() => HoldOutcome, { nullable: true, description: 'Null until it is settled.' })
  outcome?: string;
}
