import { Refusal } from '@holdpoint/core';
import { RunErasures } from '@holdpoint/runs';
import { type Actor, Organizations } from '@holdpoint/tenancy';
import { Context, Int, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import type { RequestContext } from '../graphql/request-context';
import { sharedLoader } from '../graphql/request-loader';
import { Input, validated } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { AgentRunFilter } from '../runs/organization-runs.resolver';
import { Organization, OrganizationPayload } from '../tenancy/organization.types';
import { EraseAgentRunsInput, EraseAgentRunsPayload, SetRetentionInput } from './erasure.types';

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
    @Input() { organizationId, filter }: EraseAgentRunsInput,
  ): Promise<EraseAgentRunsPayload> {
    validated.transform(filter, { type: 'body', metatype: AgentRunFilter });
    // A list ignores a null. Here that would turn a failed look-up of one id into erasing everything.
    const [unset] = Object.entries(filter).find(([, value]) => value === null) ?? [];
    if (unset)
      throw new Refusal('INVALID', `filter.${unset} is null. Give a value, or leave it out.`);
    return { erased: await this.erasures.erase(actor, organizationId, filter) };
  }
}
