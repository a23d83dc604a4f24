export { WebhookSender } from './delivering/webhook-sender';
export { type ClaimedDelivery, Outbox } from './delivering/outbox';
export { SEALED_WEBHOOKS } from './endpoints/seal-purpose';
export { toWebhookVersion, Webhooks } from './endpoints/webhooks';
export { WebhookDeliveryModule } from './webhooks.module';
export { WebhooksModule } from './webhooks.module';
