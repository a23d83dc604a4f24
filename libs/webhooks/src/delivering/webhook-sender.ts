import { Settings } from '@holdpoint/config';
import { Keyring } from '@holdpoint/keys';
import { createGuardedNetwork, type Network } from '@holdpoint/tools';
import { Injectable } from '@nestjs/common';
import { toSealPurpose } from '../endpoints/seal-purpose';
import { PayloadBuilder } from '../payloads/payload-builder';
import { toSlackMessage } from '../payloads/slack-message';
import { type ClaimedDelivery, Outbox } from './outbox';
import { type WebhookResponse, post } from './post';
import { toDeliveryOutcome } from './retries';

/** Makes one attempt at a claimed delivery, and records it. */
@Injectable()
export class WebhookSender {
  private readonly network: Network;

  constructor(
    private readonly outbox: Outbox,
    private readonly payloads: PayloadBuilder,
    private readonly keyring: Keyring,
    settings: Settings,
  ) {
    this.network = createGuardedNetwork(settings.allowHosts);
  }

  async deliver(claimed: ClaimedDelivery, stop: AbortSignal): Promise<void> {
    const { delivery } = claimed;
    const [at, startedAt] = [Date.now(), performance.now()];
    const { isUndeliverable, ...answer } = await this.attempt(claimed, stop);
    const { statusCode, error } = answer;
    await this.outbox.settle(
      delivery,
      isUndeliverable ? { status: 'DROPPED' } : toDeliveryOutcome(answer, delivery.claimCount),
      { at, durationMs: Math.round(performance.now() - startedAt), statusCode, error },
    );
  }

  private async attempt(
    { webhook, delivery }: ClaimedDelivery,
    stop: AbortSignal,
  ): Promise<WebhookResponse & { isUndeliverable?: boolean }> {
    const built = await this.payloads.build(webhook.organizationId, delivery);
    if (built.kind === 'erased') return { error: 'The run was erased.', isUndeliverable: true };
    if (built.kind !== 'built') {
      const error = `The run's record does not verify: ${built.problem}.`;
      return { error, isUndeliverable: built.kind === 'altered' };
    }
    const url = this.keyring.open(webhook.sealedUrl, toSealPurpose(webhook, 'url'));
    const secret = this.keyring.open(webhook.sealedSecret, toSealPurpose(webhook, 'secret'));
    if (!url || !secret) {
      return { error: 'The webhook was sealed with another HOLDPOINT_SECRET_KEY.' };
    }
    const { payload } = built;
    const body = JSON.stringify(webhook.format === 'SLACK' ? toSlackMessage(payload) : payload);
    return post({ id: delivery.id, url, secret, body }, this.network, stop);
  }
}
