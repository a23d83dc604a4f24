export const WEBHOOK_QUEUE = 'webhooks';

/** Only a hint that a webhook has deliveries due. The claim in PostgreSQL decides who sends them. */
export interface WebhookJob {
  webhookId: string;
}
