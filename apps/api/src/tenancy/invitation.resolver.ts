import { Settings } from '@holdpoint/config';
import type { InvitationEntity } from '@holdpoint/database';
import { type Actor, Invitations, toInvitationVersion } from '@holdpoint/tenancy';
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
import { Datetime } from '../graphql/scalars';
import { Input, IsId } from '../graphql/validation';
import { ExpectedVersion, VERSION } from '../graphql/version-fields';
import { AddMemberInput, Member } from './member.resolver';
import { Organization } from './organization.types';

@ObjectType({ description: 'An offer of membership that has not been accepted.' })
class Invitation extends PickType(Member, ['role', 'groups', 'createdAt']) {
  @Field(() => ID)
  id!: string;

  @Field()
  email!: string;

  @Field(() => Datetime)
  expiresAt!: Date;
}

const InvitationConnection = createConnectionType('Invitation', () => Invitation);

@InputType()
class CreateInvitationInput extends AddMemberInput {
  @ExpectedVersion()
  expectedVersion?: string | null;
}

@ObjectType()
class CreateInvitationPayload {
  @Field()
  invitation!: Invitation;

  @Field({ description: 'Whoever opens it can join under that address. It is shown only here.' })
  url!: string;
}

@InputType()
class RevokeInvitationInput {
  @Field(() => ID)
  @IsId()
  invitationId!: string;
}

@ObjectType()
class RevokeInvitationPayload extends PickType(
  RevokeInvitationInput,
  ['invitationId'],
  ObjectType,
) {}

@Resolver(() => Organization)
export class OrganizationInvitationsResolver {
  constructor(private readonly service: Invitations) {}

  @ResolveField(() => InvitationConnection, { description: 'For owners and admins, newest first.' })
  async invitations(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new InvitationConnection(await this.service.listPage(actor, page));
  }
}

@Resolver(() => Invitation)
export class InvitationResolver {
  constructor(
    private readonly service: Invitations,
    private readonly settings: Settings,
  ) {}

  @ResolveField(() => String, VERSION)
  version(@Parent() invitation: InvitationEntity): string {
    return toInvitationVersion(invitation);
  }

  @Mutation(() => CreateInvitationPayload, {
    description: 'Replaces an earlier one for the address. No email is sent.',
  })
  @Requires('member:write')
  async createInvitation(
    @Context('actor') actor: Actor,
    @Input() input: CreateInvitationInput,
  ): Promise<CreateInvitationPayload> {
    const { invitation, secret } = await this.service.create(actor, input);
    return { invitation, url: `${this.settings.publicUrl}/invitation#${secret}` };
  }

  @Mutation(() => RevokeInvitationPayload)
  @Requires('member:write')
  async revokeInvitation(
    @Context('actor') actor: Actor,
    @Input() { invitationId }: RevokeInvitationInput,
  ): Promise<RevokeInvitationPayload> {
    await this.service.revoke(actor, invitationId);
    return { invitationId };
  }
}
