import { Settings } from '@holdpoint/config';
import { type Actor, Invitations } from '@holdpoint/tenancy';
import { Args, Context, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { PageArgs } from '../graphql/connection';
import { Input } from '../graphql/validation';
import {
  CreateInvitationInput,
  CreateInvitationPayload,
  InvitationConnection,
  RevokeInvitationInput,
  RevokeInvitationPayload,
} from './invitation.types';
import { Organization } from './organization.types';

@Resolver(() => Organization)
export class InvitationResolver {
  constructor(
    private readonly offers: Invitations,
    private readonly settings: Settings,
  ) {}

  @ResolveField(() => InvitationConnection, { description: 'For owners and admins, newest first.' })
  async invitations(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new InvitationConnection(await this.offers.page(actor, page));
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
