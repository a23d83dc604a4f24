import type { Role } from '@holdpoint/core';
import { type Actor, Sessions } from '@holdpoint/tenancy';
import { Context, Field, ID, ObjectType, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { RoleEnum } from './member.types';
import { Organization } from './organization.types';
import { User } from './user';

@ObjectType({ description: 'The member whose token made the request.' })
class Viewer {
  @Field()
  user!: User;

  @Field()
  organization!: Organization;

  @Field(() => RoleEnum)
  role!: Role;

  @Field(() => [String])
  groups!: string[];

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
    return this.sessions.organizations(actor);
  }

  @Query(() => Viewer)
  @Requires('organization:get')
  viewer(@Context('actor') { user, organizationId, isOperator }: Actor): Viewer {
    const { role, groups } = user;
    return { user, organization: { id: organizationId }, role, groups, isOperator };
  }
}
