import type { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { Cookie } from './cookie';
import { type BrowserRequest, refuseCrossSite } from './cross-site';
import { tokenWithoutAuth } from './no-auth';

export function tokenOf(
  request: BrowserRequest,
  { publicUrl, noAuthToken, corsOrigins }: Settings,
  acceptsBasic = false,
): string {
  const { authorization, origin = '' } = request.headers;
  // Another origin's page brings a token even where nobody else needs one.
  if (noAuthToken && !corsOrigins.includes(origin))
    return tokenWithoutAuth(noAuthToken, authorization);
  const bearer = credentialIn(authorization, 'bearer');
  if (bearer) return bearer;
  const basic = acceptsBasic && credentialIn(authorization, 'basic');
  const token = basic ? passwordIn(basic) : new Cookie('session', publicUrl).read(request.headers);
  if (token === undefined) {
    throw new Refusal(
      'UNAUTHENTICATED',
      'Sign in, or send a token in the header "Authorization: Bearer TOKEN".',
    );
  }
  refuseCrossSite(request, publicUrl);
  return token;
}

function credentialIn(authorization: string | undefined, scheme: 'bearer' | 'basic') {
  const [, sentScheme, value] = /^(\w+) +(\S+)$/.exec(authorization ?? '') ?? [];
  return sentScheme?.toLowerCase() === scheme ? value : undefined;
}

function passwordIn(basic: string): string {
  const pair = Buffer.from(basic, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}
