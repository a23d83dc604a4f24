import { type Actor, Organizations, Sessions } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  ID,
  InputType,
  Mutation,
  ObjectType,
  PickType,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, createSharedLoader } from '../graphql/request-loader';
import { Input } from '../graphql/validation';
import { Member } from './member.resolver';
import { Organization, OrganizationInput, OrganizationPayload } from './organization.types';
import { User } from './user';

@InputType()
class CreateOrganizationInput {
  @Field()
  name!: string;
}

@ObjectType()
class CreateOrganizationPayload {
  @Field(() => ID)
  organizationId!: string;

  @Field({ description: "The caller's token for the new organization. It is shown only here." })
  secret!: string;
}

@InputType()
class RenameOrganizationInput extends OrganizationInput {
  @Field()
  name!: string;
}

@Resolver(() => Organization)
export class OrganizationResolver {
  private readonly names = createSharedLoader(
    async (actor) => (await this.organizations.getCurrent(actor)).name,
  );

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

@ObjectType({ description: 'The member whose token made the request.' })
class Viewer extends PickType(Member, ['role', 'groups']) {
  @Field()
  user!: User;

  @Field()
  organization!: Organization;

  @Field()
  isOperator!: boolean;
}

@ObjectType()
class OrganizationChoice {
  @Field(() => ID)
  id!: string;

  @Field()
  name!: string;
}

@Resolver(() => Viewer)
export class ViewerResolver {
  constructor(private readonly sessions: Sessions) {}

  @ResolveField(() => [OrganizationChoice], {
    description: 'Those that this session can switch between. An API token has only its own.',
  })
  organizations(@Context('actor') actor: Actor): Promise<OrganizationChoice[]> {
    return this.sessions.listOrganizations(actor);
  }

  @Query(() => Viewer)
  @Requires('organization:get')
  viewer(@Context('actor') { user, organizationId, isOperator }: Actor): Viewer {
    const { role, groups } = user;
    return { user, organization: { id: organizationId }, role, groups, isOperator };
  }
}
