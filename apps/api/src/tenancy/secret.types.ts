import { SECRET_SCOPES, type SecretScope } from '@holdpoint/tenancy';
import { Field, InputType, ObjectType } from '@nestjs/graphql';
import { enumOf } from '../graphql/enum-of';
import { Datetime } from '../graphql/scalars';
import { ExpectedVersion, VERSION } from '../graphql/version-fields';
import { OrganizationInput } from './organization.types';

const ScopeEnum = enumOf('SecretScope', SECRET_SCOPES);

@ObjectType({ description: 'Its value can be replaced, and never read.' })
export class Secret {
  @Field(() => ScopeEnum)
  scope!: SecretScope;

  @Field()
  name!: string;

  @Field(() => [String])
  hosts!: string[];

  @Field(() => Datetime)
  updatedAt!: Date;

  @Field(VERSION)
  version!: string;
}

@InputType()
export class DeleteSecretInput extends OrganizationInput {
  @Field(() => ScopeEnum)
  scope!: SecretScope;

  @Field()
  name!: string;

  @ExpectedVersion()
  expectedVersion?: string | null;
}

@InputType()
export class SetSecretInput extends DeleteSecretInput {
  @Field()
  value!: string;

  @Field(() => [String], {
    nullable: true,
    description:
      "Where the organization's agents may send it. With none, a USER secret goes nowhere and an ORGANIZATION secret anywhere.",
  })
  hosts?: string[] | null;
}

@ObjectType()
export class SetSecretPayload {
  @Field()
  name!: string;
}

@ObjectType()
export class DeleteSecretPayload {
  @Field()
  name!: string;
}
