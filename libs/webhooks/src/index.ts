export { Courier } from './delivering/courier';
export { type ClaimedDelivery, Outbox } from './delivering/outbox';
export { SEALED_WEBHOOKS } from './endpoints/seal-purpose';
export { toWebhookVersion, Webhooks } from './endpoints/webhooks';
export { WebhookDeliveryModule } from './webhook-delivery.module';
export { WebhooksModule } from './webhooks.module';
