import type { IncomingMessage } from 'node:http';
import type { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';

export type BrowserRequest = Pick<IncomingMessage, 'method' | 'headers'>;

/**
 * A browser adds cookies and Basic credentials by itself, also to a request that another page makes.
 * SameSite is not enough: it counts another port or subdomain as the same site.
 */
export function refuseCrossSite(request: BrowserRequest, publicUrl: string): void {
  if (isOwnPage(request, publicUrl) || isHarmless(request)) return;
  throw new Refusal('FORBIDDEN', "Outside this site's own pages, a request needs a bearer token.");
}

/** Browsers apply no CORS to a WebSocket. An installed program has no web origin, and is let in. */
export function refuseUnlistedPage(
  request: BrowserRequest,
  { publicUrl, corsOrigins }: Settings,
): void {
  const { origin = '', host } = request.headers;
  if (!/^(https?:|null$)/.test(origin) || corsOrigins.includes(origin)) return;
  if (isOwnPage(request, publicUrl) || isOriginOf(host, origin)) return;
  throw new Refusal('FORBIDDEN', "This page's origin is not in HOLDPOINT_CORS_ORIGINS.");
}

/** Browsers send Sec-Fetch-Site only to HTTPS and loopback, but Origin on every write and socket. */
function isOwnPage({ headers }: BrowserRequest, publicUrl: string): boolean {
  const { origin, host, 'sec-fetch-site': site } = headers;
  if (site) return site === 'same-origin';
  const own = new URL(publicUrl);
  return origin === own.origin || (own.protocol === 'http:' && isOriginOf(host, origin));
}

function isOriginOf(host: string | undefined, origin: string | undefined): boolean {
  return origin !== undefined && origin.replace(/^https?:\/\//, '') === host;
}

/** Following a link, or a read that does not say where it comes from. */
function isHarmless({ method, headers }: BrowserRequest): boolean {
  if ((method !== 'GET' && method !== 'HEAD') || headers.origin !== undefined) return false;
  if (headers.upgrade?.toLowerCase() === 'websocket') return false;
  return headers['sec-fetch-site'] === undefined || headers['sec-fetch-dest'] === 'document';
}
