import type { Json, Role } from '@holdpoint/core';
import { type Actor, MemberTokens } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { JsonScalar } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { RoleEnum } from './member.types';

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
