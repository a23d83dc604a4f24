import { Field, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { IsOptional, Min } from 'class-validator';
import { connectionOf } from '../graphql/connection';
import { Datetime } from '../graphql/scalars';
import { IsId } from '../graphql/validation';
import { Node } from '../node/node.type';
import { OrganizationInput } from './organization.types';

@ObjectType({ implements: Node })
export class Token extends Node {
  @Field()
  name!: string;

  @Field(() => Datetime, { nullable: true })
  expiresAt!: Date | null;

  @Field(() => Datetime)
  createdAt!: Date;
}

export const TokenConnection = connectionOf('Token', () => Token);

@InputType()
export class CreateTokenInput extends OrganizationInput {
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
export class CreateTokenPayload {
  @Field()
  token!: Token;

  @Field({ description: 'What to send as the bearer token. It is shown only here.' })
  secret!: string;
}

@InputType()
export class RevokeTokenInput {
  @Field(() => ID)
  @IsId()
  tokenId!: string;
}

@ObjectType()
export class RevokeTokenPayload {
  @Field(() => ID)
  tokenId!: string;
}
