import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { SECRET_PREFIX } from '@holdpoint/tenancy';

/**
 * The token that a request acts with when none is needed. One that it brings still counts, so that
 * a member's decision is never recorded as the owner's, even if their token was cut short.
 */
export function tokenWithoutAuth(ownerToken: string, authorization: string | undefined): string {
  const sent = authorization?.replace(/^bearer\s+/i, '');
  return sent?.startsWith(SECRET_PREFIX) ? sent : ownerToken;
}

/** Any page in the user's browser can reach loopback, also under a name that it rebinds to there. */
export function refuseForeignSite(
  { host = '', origin }: IncomingHttpHeaders,
  corsOrigins: string[],
): void {
  const own = URL.parse(`http://${host}`);
  if (!own || !isLoopback(own.hostname)) {
    throw new Refusal('FORBIDDEN', 'With --no-auth, Host must be localhost or a loopback address.');
  }
  if (origin !== undefined && !corsOrigins.includes(origin) && isForeign(origin, own)) {
    throw new Refusal('FORBIDDEN', 'With --no-auth, pages of another Origin are refused.');
  }
}

function isForeign(origin: string, own: URL): boolean {
  const url = URL.parse(origin);
  // "null", which any site can send from a sandboxed frame, or a page that was saved to disk.
  if (!url || url.protocol === 'file:') return true;
  // Installed programs name themselves with a scheme of their own, which no web page can.
  if (url.protocol !== 'http:' && url.protocol !== 'https:') return false;
  return url.origin !== own.origin;
}
