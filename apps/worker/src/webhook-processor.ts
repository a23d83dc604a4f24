import { Settings } from '@holdpoint/config';
import { pause } from '@holdpoint/core';
import { WebhookConsumer, WebhookQueue } from '@holdpoint/queue';
import { WebhookSender, Outbox, type ClaimedDelivery } from '@holdpoint/webhooks';
import { Injectable, Logger } from '@nestjs/common';

/** How long a stopping worker waits for receivers. */
const GRACE_MS = 2000;

/** Delivers webhooks. A job ends with its claim, so a slow receiver holds no slot of the queue. */
@Injectable()
export class WebhookProcessor {
  private readonly logger = new Logger(WebhookProcessor.name);
  private isStopping = false;
  private readonly inFlight = new Map<Promise<void>, AbortController>();

  constructor(
    private readonly consumer: WebhookConsumer,
    private readonly queue: WebhookQueue,
    private readonly outbox: Outbox,
    private readonly sender: WebhookSender,
    private readonly settings: Settings,
  ) {}

  async start(): Promise<void> {
    await this.consumer.start(({ webhookId }) => this.claim(webhookId));
  }

  async stop(): Promise<void> {
    this.consumer.stop();
    this.isStopping = true;
    await this.waitForInFlight(Math.min(GRACE_MS, this.settings.drainMs));
    for (const stop of this.inFlight.values()) stop.abort();
    await this.waitForInFlight(GRACE_MS);
  }

  private async claim(webhookId: string): Promise<void> {
    if (this.isStopping) return;
    try {
      for (const claimed of await this.outbox.claim(webhookId)) {
        const stop = new AbortController();
        const done = this.deliver(claimed, stop.signal);
        this.inFlight.set(done, stop);
        void done.then(() => this.inFlight.delete(done));
      }
    } catch (err) {
      // Not thrown on, since BullMQ would keep the stack.
      this.logger.warn({ webhookId, err }, 'Could not claim deliveries; the sweep will try again');
    }
  }

  private async deliver(claimed: ClaimedDelivery, stop: AbortSignal): Promise<void> {
    try {
      await this.sender.deliver(claimed, stop);
      // Its place in flight is free, and a backlog may be waiting for it.
      this.queue.wake([claimed.webhook.id]);
    } catch (err) {
      const deliveryId = claimed.delivery.id;
      this.logger.warn({ deliveryId, err }, 'A delivery broke off, and will be tried again');
    }
  }

  private async waitForInFlight(ms: number): Promise<void> {
    await Promise.race([Promise.all(this.inFlight.keys()), pause(ms)]);
  }
}
