import { Refusal } from '@holdpoint/core';
import { RunErasures } from '@holdpoint/runs';
import { type Actor, Organizations } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  ID,
  Info,
  InputType,
  Int,
  Mutation,
  ObjectType,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, Max, Min } from 'class-validator';
import { type GraphQLResolveInfo, visit } from 'graphql';
import { Requires } from '../access/requires';
import { type RequestContext, createSharedLoader } from '../graphql/request-loader';
import { Input, IsId, validated } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { AgentRunFilter } from '../runs/organization-runs.resolver';
import {
  Organization,
  OrganizationInput,
  OrganizationPayload,
  VersionedInput,
} from '../tenancy/organization.types';

const A_HUNDRED_YEARS = 36_500;
const MAX_IDS = 1000;

@InputType({ description: 'A filter that narrows nothing is INVALID without `all`.' })
class EraseAgentRunsInput extends OrganizationInput {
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
class EraseAgentRunsPayload {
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
class SetRetentionInput extends VersionedInput {
  @Field(() => Int, { nullable: true, description: 'Null keeps runs for ever.' })
  @IsOptional()
  @Min(1)
  @Max(A_HUNDRED_YEARS)
  days?: number | null;
}

@Resolver(() => Organization)
export class ErasureResolver {
  private readonly retention = createSharedLoader((actor) =>
    this.organizations.getRetention(actor),
  );

  constructor(
    private readonly erasures: RunErasures,
    private readonly organizations: Organizations,
  ) {}

  @ResolveField(() => Int, {
    nullable: true,
    description: 'How many days after its end a run is erased. Null for never.',
  })
  async retentionDays(@Context() context: RequestContext): Promise<number | null> {
    return (await this.retention.load(context)).days;
  }

  @ResolveField(() => String, VERSION)
  async retentionVersion(@Context() context: RequestContext): Promise<string> {
    return (await this.retention.load(context)).version;
  }

  @Mutation(() => OrganizationPayload, {
    description: 'Runs that are already older than the period are erased too.',
  })
  @Requires('organization:write')
  async setRetention(
    @Context('actor') actor: Actor,
    @Input() input: SetRetentionInput,
  ): Promise<OrganizationPayload> {
    await this.organizations.setRetention(actor, input);
    return { organization: { id: input.organizationId } };
  }

  @Mutation(() => EraseAgentRunsPayload, {
    description: 'Removes for good what finished runs said and did, in children and forks too.',
  })
  @Requires('organization:write')
  async eraseAgentRuns(
    @Context('actor') actor: Actor,
    @Input() { organizationId, ...request }: EraseAgentRunsInput,
    @Info() info: GraphQLResolveInfo,
  ): Promise<EraseAgentRunsPayload> {
    refuseUnsetVariables(info);
    validated.transform(request.filter, { type: 'body', metatype: AgentRunFilter });
    return this.erasures.erase(actor, organizationId, request);
  }
}

/** GraphQL drops a field whose variable was not sent, and an erasure would lose that condition. */
function refuseUnsetVariables({ fieldNodes, variableValues }: GraphQLResolveInfo): void {
  for (const argument of fieldNodes.flatMap((field) => field.arguments ?? [])) {
    visit(argument, {
      ObjectField: ({ name }) => (['all', 'dryRun'].includes(name.value) ? false : undefined),
      Variable({ name }) {
        if (Object.hasOwn(variableValues, name.value)) return;
        throw new Refusal('INVALID', `$${name.value} has no value. Nothing was erased.`);
      },
    });
  }
}
