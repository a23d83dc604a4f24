import { type Role, ROLES } from '@holdpoint/core';
import type { MemberEntity } from '@holdpoint/database';
import { type Actor, Members, toMemberVersion } from '@holdpoint/tenancy';
import {
  Args,
  Context,
  Field,
  ID,
  InputType,
  Mutation,
  ObjectType,
  Parent,
  PickType,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { createConnectionType, PageArgs } from '../graphql/connection';
import type { RequestContext } from '../graphql/request-loader';
import { Datetime, createEnumType } from '../graphql/scalars';
import { Input, IsId } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { Node } from '../node/node.type';
import { Organization, OrganizationInput, VersionedInput } from './organization.types';
import { User, UserLoader } from './user';

export const RoleEnum = createEnumType('Role', ROLES);

@ObjectType({ implements: Node, description: "A user's role and groups in one organization." })
export class Member extends Node {
  @Field(() => RoleEnum)
  role!: Role;

  @Field(() => [String])
  groups!: string[];

  @Field(() => Datetime)
  createdAt!: Date;
}

const MemberConnection = createConnectionType('Member', () => Member);

@InputType()
export class AddMemberInput extends OrganizationInput {
  @Field()
  email!: string;

  @Field(() => RoleEnum)
  role!: Role;

  @Field(() => [String], { nullable: true })
  groups?: string[] | null;
}

@InputType()
class MemberInput extends VersionedInput {
  @Field(() => ID)
  @IsId()
  userId!: string;
}

@InputType({ description: 'What is left out stays as it is.' })
class UpdateMemberInput extends MemberInput {
  @Field(() => RoleEnum, { nullable: true })
  role?: Role | null;

  @Field(() => [String], { nullable: true })
  groups?: string[] | null;
}

@ObjectType()
class MemberPayload {
  @Field()
  member!: Member;
}

@ObjectType()
class RemoveMemberPayload extends PickType(MemberInput, ['userId'], ObjectType) {}

@Resolver(() => Member)
export class MemberResolver {
  constructor(
    private readonly members: Members,
    private readonly users: UserLoader,
  ) {}

  @ResolveField(() => User)
  user(@Context() context: RequestContext, @Parent() member: MemberEntity) {
    return this.users.loadForRow(context, member);
  }

  @ResolveField(() => String, VERSION)
  version(@Parent() member: MemberEntity): string {
    return toMemberVersion(member);
  }

  @Mutation(() => MemberPayload, { description: 'Creates the user if needed, but no token.' })
  @Requires('member:write')
  async addMember(
    @Context('actor') actor: Actor,
    @Input() input: AddMemberInput,
  ): Promise<MemberPayload> {
    return { member: await this.members.add(actor, input) };
  }

  @Mutation(() => MemberPayload)
  @Requires('member:write')
  async updateMember(
    @Context('actor') actor: Actor,
    @Input() input: UpdateMemberInput,
  ): Promise<MemberPayload> {
    return { member: await this.members.update(actor, input) };
  }

  @Mutation(() => RemoveMemberPayload, { description: 'Their tokens go too. Their runs stay.' })
  @Requires('member:write')
  async removeMember(
    @Context('actor') actor: Actor,
    @Input() input: MemberInput,
  ): Promise<RemoveMemberPayload> {
    await this.members.remove(actor, input);
    return { userId: input.userId };
  }
}

@Resolver(() => Organization)
export class OrganizationMembersResolver {
  constructor(private readonly service: Members) {}

  @ResolveField(() => MemberConnection, {
    description: 'Those whom the caller may see, newest first.',
  })
  async members(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new MemberConnection(await this.service.listPage(actor, page));
  }
}
