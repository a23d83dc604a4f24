import { Refusal } from '@holdpoint/core';
import { Cookie } from './cookie';
import { type BrowserRequest, refuseCrossSite } from './cross-site';

interface Options {
  publicUrl: string;
  acceptsBasic?: boolean;
}

export function tokenOf(request: BrowserRequest, { publicUrl, acceptsBasic }: Options): string {
  const { authorization } = request.headers;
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
