import { Settings } from '@holdpoint/config';
import type { InvitationEntity } from '@holdpoint/database';
import { type Actor, Invitations, toInvitationVersion } from '@holdpoint/tenancy';
import { Args, Context, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { PageArgs } from '../graphql/connection';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import {
  CreateInvitationInput,
  CreateInvitationPayload,
  Invitation,
  InvitationConnection,
  RevokeInvitationInput,
  RevokeInvitationPayload,
} from './invitation.types';
import { Organization } from './organization.types';

@Resolver(() => Organization)
export class OrganizationInvitationsResolver {
  constructor(private readonly offers: Invitations) {}

  @ResolveField(() => InvitationConnection, { description: 'For owners and admins, newest first.' })
  async invitations(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new InvitationConnection(await this.offers.page(actor, page));
  }
}

@Resolver(() => Invitation)
export class InvitationResolver {
  constructor(
    private readonly offers: Invitations,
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
    const { invitation, secret } = await this.offers.create(actor, input);
    return { invitation, url: `${this.settings.publicUrl}/invitation#${secret}` };
  }

  @Mutation(() => RevokeInvitationPayload)
  @Requires('member:write')
  async revokeInvitation(
    @Context('actor') actor: Actor,
    @Input() { invitationId }: RevokeInvitationInput,
  ): Promise<RevokeInvitationPayload> {
    await this.offers.revoke(actor, invitationId);
    return { invitationId };
  }
}
