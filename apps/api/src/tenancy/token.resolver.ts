import type { Json, Role } from '@holdpoint/core';
import type { TokenEntity } from '@holdpoint/database';
import { type Actor, MemberTokens, Tokens } from '@holdpoint/tenancy';
import {
  Args,
  Context,
  Field,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Parent,
  PickType,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { IsOptional, Min } from 'class-validator';
import { Requires } from '../access/requires';
import { createConnectionType, PageArgs } from '../graphql/connection';
import { type RequestContext, RequestLoader } from '../graphql/request-loader';
import { Datetime, JsonScalar } from '../graphql/scalars';
import { Input, IsId } from '../graphql/validation';
import { Node } from '../node/node.type';
import { RoleEnum } from './member.resolver';
import { Organization, OrganizationInput } from './organization.types';
import { User, UserLoader } from './user';

@InputType()
class CreateMemberTokenInput {
  @Field()
  organizationExternalId!: string;

  @Field()
  userExternalId!: string;

  @Field({ description: 'Shown to people. It identifies nobody.' })
  email!: string;

  @Field(() => RoleEnum, { defaultValue: 'MEMBER' })
  role!: Role;

  @Field(() => [String], { nullable: true, description: 'Left out, a member keeps theirs.' })
  groups?: string[] | null;

  @Field(() => [String], { nullable: true, description: 'Left out, all that the member may use.' })
  agents?: string[] | null;

  @Field(() => JsonScalar, { nullable: true, description: "Its keys replace a request's own." })
  context?: Json;

  @Field(() => Int, { defaultValue: 3600, description: 'At most a day.' })
  expiresInSeconds!: number;
}

@ObjectType()
class CreateMemberTokenPayload {
  @Field()
  token!: string;

  @Field(() => ID)
  organizationId!: string;

  @Field(() => ID)
  userId!: string;
}

@ObjectType({ implements: Node })
class Token extends Node {
  @Field()
  name!: string;

  @Field(() => Datetime, { nullable: true })
  expiresAt!: Date | null;

  @Field(() => Datetime)
  createdAt!: Date;
}

const TokenConnection = createConnectionType('Token', () => Token);

@InputType()
class CreateTokenInput extends OrganizationInput {
  @Field()
  name!: string;

  @Field(() => Int, {
    nullable: true,
    description: 'With or without this, it expires no later than the token that creates it.',
  })
  @IsOptional()
  @Min(1)
  expiresInSeconds?: number | null;
}

@ObjectType()
class CreateTokenPayload {
  @Field()
  token!: Token;

  @Field({ description: 'What to send as the bearer token. It is shown only here.' })
  secret!: string;
}

@InputType()
class RevokeTokenInput {
  @Field(() => ID)
  @IsId()
  tokenId!: string;
}

@ObjectType()
class RevokeTokenPayload extends PickType(RevokeTokenInput, ['tokenId'], ObjectType) {}

@Resolver(() => Token)
export class TokenResolver {
  private readonly revocable = new RequestLoader((actor, tokens: TokenEntity[]) =>
    this.tokens.canRevokeEach(actor, tokens),
  );

  constructor(
    private readonly tokens: Tokens,
    private readonly memberTokens: MemberTokens,
    private readonly users: UserLoader,
  ) {}

  @ResolveField(() => User)
  user(@Context() context: RequestContext, @Parent() token: TokenEntity) {
    return this.users.loadForRow(context, token);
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

  @Mutation(() => CreateMemberTokenPayload, {
    description:
      "Operators only: a short-lived token for a user of the operator's own product. Creates what is missing.",
  })
  @Requires('member:token')
  createMemberToken(
    @Context('actor') actor: Actor,
    @Input() input: CreateMemberTokenInput,
  ): Promise<CreateMemberTokenPayload> {
    return this.memberTokens.create(actor, input);
  }
}

@Resolver(() => Organization)
export class OrganizationTokensResolver {
  constructor(private readonly service: Tokens) {}

  @ResolveField(() => TokenConnection, {
    description: 'Those that the caller may see, newest first.',
  })
  async tokens(@Context('actor') actor: Actor, @Args() page: PageArgs) {
    return new TokenConnection(await this.service.listPage(actor, page));
  }
}
