import { ACTIVITIES } from '@holdpoint/core';
import { Field, Int, ObjectType } from '@nestjs/graphql';
import { Datetime, createEnumType } from '../graphql/scalars';
import { Usage } from './agent-run.type';

const SpanKind = createEnumType('SpanKind', ACTIVITIES);
const DelayReason = createEnumType('DelayReason', [
  'EARLIER_TURN',
  'NO_WORKER',
  'MODEL_FAILURE',
  'BACKEND_PAUSED',
  'WORKER_LOST',
  'CONCURRENCY_LIMIT',
  'QUEUE',
]);

@ObjectType({ description: 'One answer of the model, with the calls that it asked for.' })
export class Step {
  @Field(() => Int, { description: 'From 1. A fork counts on from the steps that it copied.' })
  number!: number;

  @Field(() => Int, { description: 'The sequence at which its events begin.' })
  firstEvent!: number;

  @Field(() => Usage, {
    nullable: true,
    description: 'Its own. Null until the model has answered.',
  })
  usage?: Usage;

  @Field({ description: 'Whether a fork can begin after it.' })
  isSettled!: boolean;
}

@ObjectType({ description: 'A stretch of time that a run spent on one thing.' })
export class Span {
  @Field(() => SpanKind)
  kind!: string;

  @Field(() => Int, { description: 'The number of its step, or 0 before the first.' })
  step!: number;

  @Field(() => Datetime)
  startedAt!: Date;

  @Field(() => Datetime, { nullable: true, description: 'Null while it lasts.' })
  endedAt!: Date | null;
}

@ObjectType({ description: 'Why no worker is working on a run that needs one.' })
export class Delay {
  @Field(() => DelayReason)
  reason!: string;

  @Field(() => Datetime, { nullable: true, description: 'When a pause ends.' })
  until?: Date | null;

  @Field(() => String, { nullable: true, description: "The model's failure." })
  message?: string;
}

@ObjectType()
export class Verification {
  @Field()
  isVerified!: boolean;

  @Field(() => String, { nullable: true, description: 'The first fault that was found.' })
  problem?: string;
}
