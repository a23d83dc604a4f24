import { LIMITS, Refusal, refuseLargerThan } from '@holdpoint/core';
import { isClearlyBlocked } from '@holdpoint/tools';

/** No refusal repeats the URL, which may be a credential. */
export function parseWebhookUrl(text: string, allowHosts: string[]): URL {
  refuseLargerThan(LIMITS.webhookUrlBytes, "The webhook's URL", text);
  const url = URL.parse(text);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new Refusal('INVALID', "A webhook's URL must start with https:// or http://.");
  }
  if (url.username || url.password) {
    throw new Refusal(
      'INVALID',
      "A webhook's URL cannot hold a user or password. Have the receiver check the signature.",
    );
  }
  if (isClearlyBlocked(url, allowHosts)) {
    throw new Refusal(
      'INVALID',
      "The webhook's address is not public, and HOLDPOINT_ALLOW_HOSTS does not list it.",
    );
  }
  return url;
}
