import type { Json, Role } from '@holdpoint/core';
import { Field, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { JsonScalar } from '../graphql/scalars';
import { RoleEnum } from './role.enum';

@InputType()
export class CreateMemberTokenInput {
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
export class CreateMemberTokenPayload {
  @Field()
  token!: string;

  @Field(() => ID)
  organizationId!: string;

  @Field(() => ID)
  userId!: string;
}
