import { type Role, ROLES } from '@holdpoint/core';
import { Field, ID, InputType, ObjectType, PickType } from '@nestjs/graphql';
import { connectionOf } from '../graphql/connection';
import { Datetime, enumOf } from '../graphql/scalars';
import { IsId } from '../graphql/validation';
import { Node } from '../node/node.type';
import { OrganizationInput, VersionedInput } from './organization.types';

export const RoleEnum = enumOf('Role', ROLES);

@ObjectType({ implements: Node, description: "A user's role and groups in one organization." })
export class Member extends Node {
  @Field(() => RoleEnum)
  role!: Role;

  @Field(() => [String])
  groups!: string[];

  @Field(() => Datetime)
  createdAt!: Date;
}

export const MemberConnection = connectionOf('Member', () => Member);

@InputType()
export class AddMemberInput extends OrganizationInput {
  @Field()
  email!: string;

  @Field(() => RoleEnum)
  role!: Role;

  @Field(() => [String], { nullable: true })
  groups?: string[] | null;
}

@InputType()
export class MemberInput extends VersionedInput {
  @Field(() => ID)
  @IsId()
  userId!: string;
}

@InputType({ description: 'What is left out stays as it is.' })
export class UpdateMemberInput extends MemberInput {
  @Field(() => RoleEnum, { nullable: true })
  role?: Role | null;

  @Field(() => [String], { nullable: true })
  groups?: string[] | null;
}

@ObjectType()
export class MemberPayload {
  @Field()
  member!: Member;
}

@ObjectType()
export class RemoveMemberPayload extends PickType(MemberInput, ['userId'], ObjectType) {}
