import { type Actor, Organizations } from '@holdpoint/tenancy';
import { Context, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, sharedLoader } from '../graphql/request-loader';
import { Input } from '../graphql/validation';
import {
  CreateOrganizationInput,
  CreateOrganizationPayload,
  Organization,
  OrganizationPayload,
  RenameOrganizationInput,
} from './organization.types';

@Resolver(() => Organization)
export class OrganizationResolver {
  private readonly names = sharedLoader(async (actor) => (await this.organizations.of(actor)).name);

  constructor(private readonly organizations: Organizations) {}

  @ResolveField(() => String)
  name(@Context() context: RequestContext): Promise<string> {
    return this.names.load(context);
  }

  @Mutation(() => CreateOrganizationPayload, {
    description: 'For operators. The caller becomes its owner.',
  })
  @Requires('organization:name')
  createOrganization(
    @Context('actor') actor: Actor,
    @Input() { name }: CreateOrganizationInput,
  ): Promise<CreateOrganizationPayload> {
    return this.organizations.create(actor, name);
  }

  @Mutation(() => OrganizationPayload, { description: 'For operators.' })
  @Requires('organization:name')
  async renameOrganization(
    @Context('actor') actor: Actor,
    @Input() { organizationId, name }: RenameOrganizationInput,
  ): Promise<OrganizationPayload> {
    await this.organizations.rename(actor, organizationId, name);
    return { organization: { id: organizationId } };
  }
}
