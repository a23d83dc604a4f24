import { RunErasures } from '@holdpoint/runs';
import { type Actor, Organizations } from '@holdpoint/tenancy';
import { Context, Info, Int, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import type { GraphQLResolveInfo } from 'graphql';
import { Requires } from '../access/requires';
import type { RequestContext } from '../graphql/request-context';
import { sharedLoader } from '../graphql/request-loader';
import { Input, validated } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { AgentRunFilter } from '../runs/organization-runs.resolver';
import { Organization, OrganizationPayload } from '../tenancy/organization.types';
import { EraseAgentRunsInput, EraseAgentRunsPayload, SetRetentionInput } from './erasure.types';
import { refuseUnsetVariables } from './unset-variables';

@Resolver(() => Organization)
export class ErasureResolver {
  private readonly retention = sharedLoader((actor) => this.organizations.retentionOf(actor));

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
