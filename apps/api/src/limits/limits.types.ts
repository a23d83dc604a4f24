import { Field, Float, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsOptional, Min } from 'class-validator';
import { ExpectedVersion, VERSION } from '../graphql/version-fields';
import { OrganizationInput } from '../tenancy/organization.types';

@ObjectType({ description: 'Null is no limit.' })
export class OrganizationLimits {
  @Field(() => Int, { nullable: true })
  maxConcurrentRuns!: number | null;

  @Field(() => Float, { nullable: true, description: 'For each calendar month, in UTC.' })
  maxMonthlyCostUsd!: number | null;

  @Field(VERSION)
  version!: string;
}

@InputType({ description: 'A limit that is left out stays as it is. Null removes it.' })
export class SetOrganizationLimitsInput extends OrganizationInput {
  @Field(() => Int, { nullable: true })
  @IsOptional()
  @Min(1)
  maxConcurrentRuns?: number | null;

  @Field(() => Float, { nullable: true })
  @IsOptional()
  @Min(0)
  maxMonthlyCostUsd?: number | null;

  @ExpectedVersion()
  expectedVersion?: string | null;
}

@ObjectType()
export class SetOrganizationLimitsPayload {
  @Field()
  limits!: OrganizationLimits;
}
