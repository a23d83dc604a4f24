import { WEBHOOK_EVENTS, type WebhookEvent } from '@holdpoint/core';
import {
  DELIVERY_STATUSES,
  type DeliveryStatus,
  WEBHOOK_FORMATS,
  type WebhookEntity,
  type WebhookFormat,
} from '@holdpoint/database';
import type { Actor } from '@holdpoint/tenancy';
import { toWebhookVersion, Webhooks } from '@holdpoint/webhooks';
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
import { Requires } from '../access/requires';
import { createConnectionType, PageArgs } from '../graphql/connection';
import { type RequestContext, createSharedLoader } from '../graphql/request-loader';
import { Datetime, createEnumType } from '../graphql/scalars';
import { Input, IsId } from '../graphql/validation';
import { ExpectedVersion, VERSION } from '../graphql/version-fields';
import { Organization, OrganizationInput } from '../tenancy/organization.types';

const EventEnum = createEnumType('WebhookEvent', WEBHOOK_EVENTS);
const FormatEnum = createEnumType('WebhookFormat', WEBHOOK_FORMATS);
const StatusEnum = createEnumType('WebhookDeliveryStatus', DELIVERY_STATUSES);

@ObjectType()
class Webhook {
  @Field(() => ID)
  id!: string;

  @Field({ description: "The URL's scheme, host and port. The rest may be a credential." })
  origin!: string;

  @Field(() => FormatEnum)
  format!: WebhookFormat;

  @Field(() => [EventEnum])
  events!: WebhookEvent[];

  @Field(() => Datetime)
  createdAt!: Date;
}

@ObjectType()
class WebhookAttempt {
  @Field(() => Datetime)
  at!: number;

  @Field(() => Int)
  durationMs!: number;

  @Field(() => Int, { nullable: true })
  statusCode?: number;

  @Field({ nullable: true, description: 'Why there was no answer.' })
  error?: string;
}

@ObjectType()
class WebhookDelivery {
  @Field(() => ID, { description: 'The `webhook-id` header of every attempt.' })
  id!: string;

  @Field(() => EventEnum)
  event!: WebhookEvent;

  @Field(() => ID, { description: "The run in which it happened, which may be a sub-agent's." })
  runId!: string;

  @Field(() => StatusEnum)
  status!: DeliveryStatus;

  @Field(() => Datetime)
  createdAt!: Date;

  @Field(() => Datetime, { nullable: true, description: 'When a pending one is next tried.' })
  dueAt!: Date | null;

  @Field(() => [WebhookAttempt])
  attempts!: WebhookAttempt[];
}

const WebhookDeliveryConnection = createConnectionType('WebhookDelivery', () => WebhookDelivery);

@InputType()
class CreateWebhookInput extends OrganizationInput {
  @Field()
  url!: string;

  @Field(() => FormatEnum, { nullable: true, description: 'STANDARD, unless given.' })
  format?: WebhookFormat | null;

  @Field(() => [EventEnum], { nullable: true, description: 'All of them, unless given.' })
  events?: WebhookEvent[] | null;
}

@InputType({ isAbstract: true })
class WebhookInput {
  @Field(() => ID)
  @IsId()
  webhookId!: string;

  @ExpectedVersion()
  expectedVersion?: string | null;
}

@InputType()
class DeleteWebhookInput extends WebhookInput {}

@InputType()
class RotateWebhookSecretInput extends WebhookInput {}

@InputType({ description: 'What is left out stays as it is.' })
class UpdateWebhookInput extends WebhookInput {
  @Field(() => String, { nullable: true })
  url?: string | null;

  @Field(() => FormatEnum, { nullable: true })
  format?: WebhookFormat | null;

  @Field(() => [EventEnum], { nullable: true })
  events?: WebhookEvent[] | null;
}

@ObjectType()
class UpdateWebhookPayload {
  @Field()
  webhook!: Webhook;
}

@ObjectType()
class CreateWebhookPayload extends UpdateWebhookPayload {
  @Field({ description: 'Verifies the signatures. It is shown only here.' })
  secret!: string;
}

@ObjectType()
class RotateWebhookSecretPayload extends CreateWebhookPayload {}

@ObjectType()
class DeleteWebhookPayload extends PickType(WebhookInput, ['webhookId'], ObjectType) {}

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
    return new WebhookDeliveryConnection(await this.webhooks.listDeliveries(actor, webhook, page));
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
  private readonly lists = createSharedLoader((actor) => this.all.list(actor));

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
