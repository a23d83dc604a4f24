import type { JsonObject } from '@holdpoint/core';
import {
  type Overlap,
  OVERLAPS,
  SCHEDULE_STATUSES,
  type ScheduleStatus,
  TICK_OUTCOMES,
  type TickOutcome,
} from '@holdpoint/database';
import { Field, ID, InputType, ObjectType } from '@nestjs/graphql';
import { connectionOf } from '../graphql/connection';
import { Datetime, enumOf, JsonScalar } from '../graphql/scalars';
import { IsId } from '../graphql/validation';
import { ExpectedVersion } from '../graphql/version-fields';
import { OrganizationInput } from '../tenancy/organization.types';

const StatusEnum = enumOf('ScheduleStatus', SCHEDULE_STATUSES);
const OverlapEnum = enumOf('ScheduleOverlap', OVERLAPS);
const OutcomeEnum = enumOf('ScheduleTickOutcome', TICK_OUTCOMES);

@ObjectType()
export class ScheduleTick {
  @Field(() => Datetime, { description: 'When a worker took it.' })
  at!: Date;

  @Field(() => OutcomeEnum)
  outcome!: TickOutcome;

  @Field(() => String, { nullable: true, description: 'Why it started no run.' })
  reason!: string | null;
}

@ObjectType()
export class Schedule {
  @Field(() => ID)
  id!: string;

  @Field()
  name!: string;

  @Field()
  cron!: string;

  @Field()
  timeZone!: string;

  @Field(() => OverlapEnum, { description: 'What a tick does while an earlier run is unfinished.' })
  overlap!: Overlap;

  @Field()
  agentName!: string;

  @Field()
  message!: string;

  @Field(() => JsonScalar, { nullable: true })
  context!: object | null;

  @Field(() => String, { nullable: true })
  backend!: string | null;

  @Field(() => StatusEnum, { description: 'STOPPED once its member may not run it: see lastTick.' })
  status!: ScheduleStatus;

  @Field(() => Datetime, { nullable: true, description: 'Null unless it is ACTIVE.' })
  nextTickAt!: Date | null;

  @Field(() => Datetime)
  createdAt!: Date;
}

export const ScheduleConnection = connectionOf('Schedule', () => Schedule);

@InputType()
export class CreateScheduleInput extends OrganizationInput {
  @Field()
  name!: string;

  @Field({ description: 'Minute, hour, day, month and weekday, as in "0 9 * * MON-FRI".' })
  cron!: string;

  @Field(() => String, { nullable: true, description: 'Such as Europe/Berlin. UTC, unless given.' })
  timeZone?: string | null;

  @Field(() => OverlapEnum, { nullable: true, description: 'SKIP, unless given.' })
  overlap?: Overlap | null;

  @Field()
  agentName!: string;

  @Field()
  message!: string;

  @Field(() => JsonScalar, { nullable: true })
  context?: JsonObject | null;

  @Field(() => String, { nullable: true })
  backend?: string | null;
}

@InputType()
export class ScheduleInput {
  @Field(() => ID)
  @IsId()
  scheduleId!: string;

  @ExpectedVersion()
  expectedVersion?: string | null;
}

@InputType({ description: 'What is left out stays as it is. Null clears context and backend.' })
export class UpdateScheduleInput extends ScheduleInput {
  @Field(() => String, { nullable: true })
  name?: string | null;

  @Field(() => String, { nullable: true })
  cron?: string | null;

  @Field(() => String, { nullable: true })
  timeZone?: string | null;

  @Field(() => OverlapEnum, { nullable: true })
  overlap?: Overlap | null;

  @Field(() => String, { nullable: true })
  agentName?: string | null;

  @Field(() => String, { nullable: true })
  message?: string | null;

  @Field(() => JsonScalar, { nullable: true })
  context?: JsonObject | null;

  @Field(() => String, { nullable: true })
  backend?: string | null;
}

@ObjectType()
export class SchedulePayload {
  @Field()
  schedule!: Schedule;
}

@ObjectType()
export class DeleteSchedulePayload {
  @Field(() => ID)
  scheduleId!: string;
}
