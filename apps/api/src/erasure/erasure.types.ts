import { Field, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, Max, Min } from 'class-validator';
import { ExpectedVersion } from '../graphql/version-fields';
import { IsId } from '../graphql/validation';
import { AgentRunFilter } from '../runs/organization-runs.resolver';
import { OrganizationInput } from '../tenancy/organization.types';

const A_HUNDRED_YEARS = 36_500;
const MAX_IDS = 1000;

@InputType({ description: 'A filter that narrows nothing is INVALID without `all`.' })
export class EraseAgentRunsInput extends OrganizationInput {
  @Field(() => AgentRunFilter, { nullable: true })
  filter?: AgentRunFilter | null;

  @Field(() => [ID], { nullable: true, description: 'With a filter, those of them that match it.' })
  @IsOptional()
  @ArrayMaxSize(MAX_IDS)
  @IsId({ each: true })
  agentRunIds?: string[] | null;

  @Field(() => Boolean, { nullable: true, description: 'Allows a filter that narrows nothing.' })
  all?: boolean | null;

  @Field(() => Boolean, { nullable: true, description: 'Counts, and erases nothing.' })
  dryRun?: boolean | null;
}

@ObjectType()
export class EraseAgentRunsPayload {
  @Field(() => Int, { description: 'How many runs were erased, children and forks included.' })
  erased!: number;

  @Field(() => Int, {
    description: 'Runs that a worker erases once they, or their sub-agents, have finished.',
  })
  deferred!: number;

  @Field(() => Int, { description: 'Runs that match, and stay because they are unfinished.' })
  skippedUnfinished!: number;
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
