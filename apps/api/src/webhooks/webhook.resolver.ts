import type { WebhookEntity } from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { toWebhookVersion, Webhooks } from '@holdpoint/webhooks';
import { Args, Context, ID, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { PageArgs } from '../graphql/connection';
import type { RequestContext } from '../graphql/request-context';
import { sharedLoader } from '../graphql/request-loader';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { Organization } from '../tenancy/organization.types';
import {
  CreateWebhookInput,
  CreateWebhookPayload,
  DeleteWebhookInput,
  DeleteWebhookPayload,
  RotateWebhookSecretInput,
  RotateWebhookSecretPayload,
  UpdateWebhookInput,
  UpdateWebhookPayload,
  Webhook,
  WebhookDeliveryConnection,
} from './webhook.types';

@Resolver(() => Webhook)
export class WebhookResolver {
  constructor(private readonly webhooks: Webhooks) {}

  @ResolveField(() => String, VERSION)
  version(@Parent() webhook: WebhookEntity): string {
    return toWebhookVersion(webhook);
  }

  @ResolveField(() => WebhookDeliveryConnection, { description: 'Newest first.' })
  async deliveries(
    @Context('actor') actor: Actor,
    @Parent() webhook: WebhookEntity,
    @Args() page: PageArgs,
  ) {
    return new WebhookDeliveryConnection(await this.webhooks.deliveries(actor, webhook, page));
  }

  @Mutation(() => CreateWebhookPayload)
  @Requires('organization:write')
  createWebhook(
    @Context('actor') actor: Actor,
    @Input() input: CreateWebhookInput,
  ): Promise<CreateWebhookPayload> {
    return this.webhooks.create(actor, input);
  }

  @Mutation(() => UpdateWebhookPayload)
  @Requires('organization:write')
  async updateWebhook(
    @Context('actor') actor: Actor,
    @Input() input: UpdateWebhookInput,
  ): Promise<UpdateWebhookPayload> {
    return { webhook: await this.webhooks.update(actor, input) };
  }

  @Mutation(() => RotateWebhookSecretPayload, {
    description: 'Every later attempt is signed with the new secret alone.',
  })
  @Requires('organization:write')
  rotateWebhookSecret(
    @Context('actor') actor: Actor,
    @Input() input: RotateWebhookSecretInput,
  ): Promise<RotateWebhookSecretPayload> {
    return this.webhooks.rotateSecret(actor, input);
  }

  @Mutation(() => DeleteWebhookPayload)
  @Requires('organization:write')
  async deleteWebhook(
    @Context('actor') actor: Actor,
    @Input() input: DeleteWebhookInput,
  ): Promise<DeleteWebhookPayload> {
    await this.webhooks.delete(actor, input);
    return { webhookId: input.webhookId };
  }
}

@Resolver(() => Organization)
export class OrganizationWebhooksResolver {
  private readonly lists = sharedLoader((actor) => this.all.list(actor));

  constructor(private readonly all: Webhooks) {}

  @ResolveField(() => [Webhook], { description: 'Empty for those who do not manage them.' })
  webhooks(@Context() context: RequestContext): Promise<Webhook[]> {
    return this.lists.load(context);
  }

  @ResolveField(() => Webhook, {
    nullable: true,
    description: 'Null unless it is among `webhooks`.',
  })
  async webhook(
    @Context() context: RequestContext,
    @Args('id', { type: () => ID }) id: string,
  ): Promise<Webhook | undefined> {
    return (await this.webhooks(context)).find((webhook) => webhook.id === id);
  }
}
