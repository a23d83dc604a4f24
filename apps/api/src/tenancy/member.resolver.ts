import type { MemberEntity } from '@holdpoint/database';
import { type Actor, Members, toMemberVersion } from '@holdpoint/tenancy';
import { Args, Context, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { PageArgs } from '../graphql/connection';
import type { RequestContext } from '../graphql/request-loader';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import {
  AddMemberInput,
  Member,
  MemberConnection,
  MemberInput,
  MemberPayload,
  RemoveMemberPayload,
  UpdateMemberInput,
} from './member.types';
import { Organization } from './organization.types';
import { User, UserLoader } from './user';

@Resolver(() => Member)
export class MemberResolver {
  constructor(
    private readonly members: Members,
    private readonly users: UserLoader,
  ) {}

  @ResolveField(() => User)
  user(@Context() context: RequestContext, @Parent() member: MemberEntity) {
    return this.users.of(context, member);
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
    return new MemberConnection(await this.service.page(actor, page));
  }
}
