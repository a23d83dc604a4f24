import { WEBHOOK_EVENTS, type WebhookEvent } from '@holdpoint/core';
import {
  DELIVERY_STATUSES,
  WEBHOOK_FORMATS,
  type DeliveryStatus,
  type WebhookFormat,
} from '@holdpoint/database';
import { Field, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { connectionOf } from '../graphql/connection';
import { enumOf } from '../graphql/enum-of';
import { Datetime } from '../graphql/scalars';
import { IsId } from '../graphql/validation';
import { ExpectedVersion } from '../graphql/version-fields';
import { OrganizationInput } from '../tenancy/organization.types';

const EventEnum = enumOf('WebhookEvent', WEBHOOK_EVENTS);
const FormatEnum = enumOf('WebhookFormat', WEBHOOK_FORMATS);
const StatusEnum = enumOf('WebhookDeliveryStatus', DELIVERY_STATUSES);

@ObjectType()
export class Webhook {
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

export const WebhookDeliveryConnection = connectionOf('WebhookDelivery', () => WebhookDelivery);

@InputType()
export class CreateWebhookInput extends OrganizationInput {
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
export class DeleteWebhookInput extends WebhookInput {}

@InputType()
export class RotateWebhookSecretInput extends WebhookInput {}

@InputType({ description: 'What is left out stays as it is.' })
export class UpdateWebhookInput extends WebhookInput {
  @Field(() => String, { nullable: true })
  url?: string | null;

  @Field(() => FormatEnum, { nullable: true })
  format?: WebhookFormat | null;

  @Field(() => [EventEnum], { nullable: true })
  events?: WebhookEvent[] | null;
}

@ObjectType()
export class UpdateWebhookPayload {
  @Field()
  webhook!: Webhook;
}

@ObjectType()
export class CreateWebhookPayload extends UpdateWebhookPayload {
  @Field({ description: 'Verifies the signatures. It is shown only here.' })
  secret!: string;
}

@ObjectType()
export class RotateWebhookSecretPayload extends CreateWebhookPayload {}

@ObjectType()
export class DeleteWebhookPayload {
  @Field(() => ID)
  webhookId!: string;
}
