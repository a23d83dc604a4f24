import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { fastifyCors } from '@fastify/cors';
import { isLoopback, type Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import type { FastifyInstance } from 'fastify';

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

const PREFLIGHT_CACHE_SECONDS = 600;

/** Lets pages of these origins read answers. Credentials are never allowed, so they need a token. */
export async function allowOrigins(fastify: FastifyInstance, origins: string[]): Promise<void> {
  if (origins.length === 0) return;
  await fastify.register(fastifyCors, {
    origin: origins,
    methods: ['GET', 'HEAD', 'POST', 'PATCH'],
    exposedHeaders: ['x-vercel-ai-ui-message-stream', 'content-disposition', 'retry-after'],
    maxAge: PREFLIGHT_CACHE_SECONDS,
    strictPreflight: false,
  });
  // A stream writes to the raw response, which knows nothing of the reply's headers.
  fastify.addHook('onRequest', (_request, reply, done) => {
    for (const [name, value] of Object.entries(reply.getHeaders())) {
      if (value !== undefined) reply.raw.setHeader(name, value);
    }
    done();
  });
}
