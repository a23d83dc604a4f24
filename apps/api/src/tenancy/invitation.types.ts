import type { Role } from '@holdpoint/core';
import { Field, ID, InputType, ObjectType } from '@nestjs/graphql';
import { connectionOf } from '../graphql/connection';
import { Datetime } from '../graphql/scalars';
import { IsId } from '../graphql/validation';
import { ExpectedVersion } from '../graphql/version-fields';
import { AddMemberInput } from './member.types';
import { RoleEnum } from './role.enum';

@ObjectType({ description: 'An offer of membership that has not been accepted.' })
export class Invitation {
  @Field(() => ID)
  id!: string;

  @Field()
  email!: string;

  @Field(() => RoleEnum)
  role!: Role;

  @Field(() => [String])
  groups!: string[];

  @Field(() => Datetime)
  createdAt!: Date;

  @Field(() => Datetime)
  expiresAt!: Date;
}

export const InvitationConnection = connectionOf('Invitation', () => Invitation);

@InputType()
export class CreateInvitationInput extends AddMemberInput {
  @ExpectedVersion()
  expectedVersion?: string | null;
}

@ObjectType()
export class CreateInvitationPayload {
  @Field()
  invitation!: Invitation;

  @Field({ description: 'Whoever opens it can join under that address. It is shown only here.' })
  url!: string;
}

@InputType()
export class RevokeInvitationInput {
  @Field(() => ID)
  @IsId()
  invitationId!: string;
}

@ObjectType()
export class RevokeInvitationPayload {
  @Field(() => ID)
  invitationId!: string;
}
