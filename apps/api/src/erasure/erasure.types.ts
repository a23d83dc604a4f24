import { Field, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsOptional, Max, Min } from 'class-validator';
import { ExpectedVersion } from '../graphql/version-fields';
import { AgentRunFilter } from '../runs/organization-runs.resolver';
import { OrganizationInput } from '../tenancy/organization.types';

const A_HUNDRED_YEARS = 36_500;

@InputType()
export class EraseAgentRunsInput extends OrganizationInput {
  @Field(() => AgentRunFilter, { description: 'An empty filter matches every finished run.' })
  filter!: AgentRunFilter;
}

@ObjectType()
export class EraseAgentRunsPayload {
  @Field(() => Int, { description: 'How many runs were erased, children and forks included.' })
  erased!: number;
}

@InputType()
export class SetRetentionInput extends OrganizationInput {
  @Field(() => Int, { nullable: true, description: 'Null keeps runs for ever.' })
  @IsOptional()
  @Min(1)
  @Max(A_HUNDRED_YEARS)
  days?: number | null;

  @ExpectedVersion()
  expectedVersion?: string | null;
}
