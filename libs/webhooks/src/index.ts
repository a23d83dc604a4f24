export { WebhookSender } from './delivering/webhook-sender';
export { type ClaimedDelivery, Outbox } from './delivering/outbox';
export { SEALED_WEBHOOKS, toWebhookVersion, Webhooks } from './endpoints/webhooks';
export { WebhookDeliveryModule, WebhooksModule } from './webhooks.module';
