import { type Actor, Secrets, type SecretSummary } from '@holdpoint/tenancy';
import { Context, Mutation, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import type { RequestContext } from '../graphql/request-context';
import { sharedLoader } from '../graphql/request-loader';
import { Input } from '../graphql/validation';
import { Organization } from './organization.types';
import {
  DeleteSecretInput,
  DeleteSecretPayload,
  Secret,
  SetSecretInput,
  SetSecretPayload,
} from './secret.types';

@Resolver(() => Organization)
export class SecretResolver {
  private readonly lists = sharedLoader((actor) => this.stored.list(actor));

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
