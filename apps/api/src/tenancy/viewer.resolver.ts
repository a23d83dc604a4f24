import type { Role } from '@holdpoint/core';
import type { Actor } from '@holdpoint/tenancy';
import { Context, Field, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Organization } from './organization.types';
import { RoleEnum } from './role.enum';
import { User } from './user.type';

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

@Resolver()
export class ViewerResolver {
  @Query(() => Viewer)
  @Requires('organization:get')
  viewer(@Context('actor') { user, organizationId, isOperator }: Actor): Viewer {
    const { role, groups } = user;
    return { user, organization: { id: organizationId }, role, groups, isOperator };
  }
}
