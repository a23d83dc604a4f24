import type { TokenEntity } from '@holdpoint/database';
import { type Actor, Tokens } from '@holdpoint/tenancy';
import { Args, Context, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { PageArgs } from '../graphql/connection';
import type { RequestContext } from '../graphql/request-context';
import { RequestLoader } from '../graphql/request-loader';
import { Input } from '../graphql/validation';
import { Organization } from './organization.types';
import {
  CreateTokenInput,
  CreateTokenPayload,
  RevokeTokenInput,
  RevokeTokenPayload,
  Token,
  TokenConnection,
} from './token.types';
import { UserLoader } from './user-loader';
import { User } from './user.type';

@Resolver(() => Token)
export class TokenResolver {
  private readonly revocable = new RequestLoader((actor, tokens: TokenEntity[]) =>
    this.tokens.revocable(actor, tokens),
  );

  constructor(
    private readonly tokens: Tokens,
    private readonly users: UserLoader,
  ) {}

  @ResolveField(() => User)
  user(@Context() context: RequestContext, @Parent() token: TokenEntity) {
    return this.users.of(context, token);
  }

  @ResolveField(() => Boolean)
  viewerCanRevoke(@Context() context: RequestContext, @Parent() token: TokenEntity) {
    return this.revocable.load(context, token);
  }

  @Mutation(() => CreateTokenPayload, { description: 'Another token for the caller.' })
  @Requires('token:create')
  createToken(
    @Context('actor') actor: Actor,
    @Input() input: CreateTokenInput,
  ): Promise<CreateTokenPayload> {
    return this.tokens.create(actor, input);
  }

  @Mutation(() => RevokeTokenPayload)
  @Requires('token:revoke')
  async revokeToken(
    @Context('actor') actor: Actor,
    @Input() { tokenId }: RevokeTokenInput,
  ): Promise<RevokeTokenPayload> {
    await this.tokens.revoke(actor, tokenId);
    return { tokenId };
  }
}

@Resolver(() => Organization)
export class OrganizationTokensResolver {
  constructor(private readonly issued: Tokens) {}

  @ResolveField(() => TokenConnection, {
    description: 'Those that the caller may see, newest first.',
  })
  async tokens(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new TokenConnection(await this.issued.page(actor, page));
  }
}
