import type { JsonObject, RunStatus } from '@holdpoint/core';
import { RunListing } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Args, Context, Field, ID, InputType, ResolveField, Resolver } from '@nestjs/graphql';
import { IsObject, IsOptional } from 'class-validator';
import { PageArgs } from '../graphql/connection';
import { Datetime, createEnumType, JsonScalar } from '../graphql/scalars';
import { IsId, validated } from '../graphql/validation';
import { Organization } from '../tenancy/organization.types';
import { AgentRunConnection, AgentRunStatus } from './agent-run.type';

const OrderDirection = createEnumType('OrderDirection', ['ASC', 'DESC']);
const AgentRunOrderField = createEnumType('AgentRunOrderField', ['CREATED_AT']);

@InputType()
class AgentRunOrder {
  @Field(() => OrderDirection)
  direction!: 'ASC' | 'DESC';

  @Field(() => AgentRunOrderField)
  field!: 'CREATED_AT';
}

@InputType({ description: 'A run must meet every condition that is given.' })
export class AgentRunFilter {
  @Field(() => [AgentRunStatus], { nullable: true })
  status?: RunStatus[] | null;

  @Field(() => String, { nullable: true })
  agentName?: string | null;

  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  conversationId?: string | null;

  @Field(() => JsonScalar, { nullable: true, description: "Values that the run's context has." })
  @IsOptional()
  @IsObject()
  context?: JsonObject | null;

  @Field(() => Datetime, { nullable: true })
  createdAfter?: Date | null;

  @Field(() => Datetime, { nullable: true })
  createdBefore?: Date | null;

  @Field(() => Boolean, {
    nullable: true,
    description: 'If true, runs that the caller can decide now.',
  })
  awaitingMe?: boolean | null;
}

@Resolver(() => Organization)
export class OrganizationRunsResolver {
  constructor(private readonly listing: RunListing) {}

  @ResolveField(() => AgentRunConnection, {
    description: 'The runs that the caller may see, newest first unless ordered otherwise.',
  })
  async agentRuns(
    @Context('actor') actor: Actor,
    @Args() page: PageArgs,
    @Args('orderBy', { nullable: true }) order?: AgentRunOrder,
    @Args('filter', { nullable: true }, validated) filter?: AgentRunFilter,
  ) {
    const { first, after, last, before } = page;
    const request = { first, after, last, before, direction: order?.direction };
    return new AgentRunConnection(await this.listing.listPage(actor, filter ?? {}, request));
  }
}
