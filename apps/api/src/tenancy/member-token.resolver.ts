import { type Actor, MemberTokens } from '@holdpoint/tenancy';
import { Context, Mutation, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Input } from '../graphql/validation';
import { CreateMemberTokenInput, CreateMemberTokenPayload } from './member-token.types';

@Resolver()
export class MemberTokenResolver {
  constructor(private readonly tokens: MemberTokens) {}

  @Mutation(() => CreateMemberTokenPayload, {
    description:
      "Operators only: a short-lived token for a user of the operator's own product. Creates what is missing.",
  })
  @Requires('member:token')
  createMemberToken(
    @Context('actor') actor: Actor,
    @Input() input: CreateMemberTokenInput,
  ): Promise<CreateMemberTokenPayload> {
    return this.tokens.create(actor, input);
  }
}
