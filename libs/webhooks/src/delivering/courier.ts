import { Settings } from '@holdpoint/config';
import { Keyring } from '@holdpoint/keys';
import { guardedNetwork, type Network } from '@holdpoint/tools';
import { Injectable } from '@nestjs/common';
import { purposeOf } from '../endpoints/seal-purpose';
import { Payloads } from '../payloads/payloads';
import { slackMessage } from '../payloads/slack-message';
import { Outbox, type ClaimedDelivery } from './outbox';
import { post, type Answer } from './post';
import { settlementOf } from './retries';

/** Makes one attempt at a claimed delivery, and records it. */
@Injectable()
export class Courier {
  private readonly network: Network;

  constructor(
    private readonly outbox: Outbox,
    private readonly payloads: Payloads,
    private readonly keyring: Keyring,
    settings: Settings,
  ) {
    this.network = guardedNetwork(settings.allowHosts);
  }

  async deliver(claimed: ClaimedDelivery, stop: AbortSignal): Promise<void> {
    const { delivery } = claimed;
    const [at, startedAt] = [Date.now(), performance.now()];
    const { isHopeless, ...answer } = await this.attempt(claimed, stop);
    const { statusCode, error } = answer;
    await this.outbox.settle(
      delivery,
      isHopeless ? { status: 'DROPPED' } : settlementOf(answer, delivery.claimCount),
      { at, durationMs: Math.round(performance.now() - startedAt), statusCode, error },
    );
  }

  private async attempt(
    { webhook, delivery }: ClaimedDelivery,
    stop: AbortSignal,
  ): Promise<Answer & { isHopeless?: boolean }> {
    const built = await this.payloads.build(webhook.organizationId, delivery);
    if (built.kind === 'erased') return { error: 'The run was erased.', isHopeless: true };
    if (built.kind !== 'built') {
      const error = `The run's record does not verify: ${built.problem}.`;
      return { error, isHopeless: built.kind === 'altered' };
    }
    const url = this.keyring.open(webhook.sealedUrl, purposeOf(webhook, 'url'));
    const secret = this.keyring.open(webhook.sealedSecret, purposeOf(webhook, 'secret'));
    if (!url || !secret) {
      return { error: 'The webhook was sealed with another HOLDPOINT_SECRET_KEY.' };
    }
    const { payload } = built;
    const body = JSON.stringify(webhook.format === 'SLACK' ? slackMessage(payload) : payload);
    return post({ id: delivery.id, url, secret, body }, this.network, stop);
  }
}
