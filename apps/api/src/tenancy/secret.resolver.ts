import {
  type Actor,
  SECRET_SCOPES,
  Secrets,
  type SecretScope,
  type SecretSummary,
} from '@holdpoint/tenancy';
import {
  Context,
  Field,
  InputType,
  Mutation,
  ObjectType,
  PickType,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, createSharedLoader } from '../graphql/request-loader';
import { Datetime, createEnumType } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { Organization, VersionedInput } from './organization.types';

const ScopeEnum = createEnumType('SecretScope', SECRET_SCOPES);

@ObjectType({ description: 'Its value can be replaced, and never read.' })
class Secret {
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
class DeleteSecretInput extends VersionedInput {
  @Field(() => ScopeEnum)
  scope!: SecretScope;

  @Field()
  name!: string;
}

@InputType()
class SetSecretInput extends DeleteSecretInput {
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
class SetSecretPayload extends PickType(Secret, ['name'], ObjectType) {}

@ObjectType()
class DeleteSecretPayload extends PickType(Secret, ['name'], ObjectType) {}

@Resolver(() => Organization)
export class SecretResolver {
  private readonly lists = createSharedLoader((actor) => this.stored.list(actor));

  constructor(private readonly stored: Secrets) {}

  @ResolveField(() => [Secret], {
    description: "The caller's own, and the organization's for those who manage them.",
  })
  secrets(@Context() context: RequestContext): Promise<SecretSummary[]> {
    return this.lists.load(context);
  }

  @Mutation(() => SetSecretPayload, { description: 'Replaces both the value and the hosts.' })
  @Requires('secret:personal')
  async setSecret(
    @Context('actor') actor: Actor,
    @Input() input: SetSecretInput,
  ): Promise<SetSecretPayload> {
    await this.stored.set(actor, input);
    return { name: input.name };
  }

  @Mutation(() => DeleteSecretPayload)
  @Requires('secret:personal')
  async deleteSecret(
    @Context('actor') actor: Actor,
    @Input() input: DeleteSecretInput,
  ): Promise<DeleteSecretPayload> {
    await this.stored.delete(actor, input);
    return { name: input.name };
  }
}
