import { Refusal } from '@holdpoint/core';
import type { FastifyRequest } from 'fastify';

export function tokenOf(request: FastifyRequest, options: { acceptsBasic: boolean }): string {
  const { authorization } = request.headers;
  const bearer = credentialIn(authorization, 'bearer');
  if (bearer) return bearer;
  const basic = options.acceptsBasic && credentialIn(authorization, 'basic');
  if (basic) {
    refuseCrossSiteWrite(request);
    const pair = Buffer.from(basic, 'base64').toString();
    return pair.slice(pair.indexOf(':') + 1);
  }
  throw new Refusal('UNAUTHENTICATED', 'Send a token in the header "Authorization: Bearer TOKEN".');
}

export function credentialIn(authorization: string | undefined, scheme: 'bearer' | 'basic') {
  const [, sentScheme, value] = /^(\w+) +(\S+)$/.exec(authorization ?? '') ?? [];
  return sentScheme?.toLowerCase() === scheme ? value : undefined;
}

/** A browser repeats Basic credentials by itself, also on a request that another site makes. */
function refuseCrossSiteWrite({ method, headers }: FastifyRequest): void {
  if (method === 'GET' || method === 'HEAD') return;
  // Browsers send Sec-Fetch-Site only to HTTPS and loopback origins, but Origin on every write.
  const site = headers['sec-fetch-site'];
  const isOwnPage = site
    ? site === 'same-origin'
    : headers.origin !== undefined && headers.origin.replace(/^https?:\/\//, '') === headers.host;
  if (!isOwnPage) {
    throw new Refusal('FORBIDDEN', "Outside this site's own pages, a change needs a bearer token.");
  }
}
