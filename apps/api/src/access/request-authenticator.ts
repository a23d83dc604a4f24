import type { IncomingHttpHeaders } from 'node:http';
import { isMetricsToken, Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { RequestRates } from '@holdpoint/queue';
import { type Actor, Authenticator, SECRET_PREFIX } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Cookie } from './cookie';
import {
  type BrowserRequest,
  refuseCrossSite,
  refuseForeignSite,
  refuseUnlistedPage,
} from './cross-site';

/** The headers of a WebSocket's upgrade, and the parameters of its first message. */
interface SocketHandshake {
  extra: IncomingHttpHeaders;
  connectionParams?: Readonly<Record<string, unknown>>;
}

/** The one place that turns a request into an actor, whatever its transport and its credential. */
@Injectable()
export class RequestAuthenticator {
  private readonly session: Cookie;

  constructor(
    private readonly tokens: Authenticator,
    private readonly rates: RequestRates,
    private readonly settings: Settings,
  ) {
    this.session = new Cookie('session', settings.publicUrl);
  }

  /** For every request and upgrade, public or not: with --no-auth, this is the only protection. */
  checkSite(headers: IncomingHttpHeaders): void {
    if (this.settings.noAuthToken) refuseForeignSite(headers, this.settings.corsOrigins);
  }

  /** Undefined only for the metrics token, which belongs to no member. */
  async authenticateRequest(request: FastifyRequest): Promise<Actor | undefined> {
    const { acceptsBasic, acceptsMetricsToken } = request.routeOptions.config;
    if (acceptsMetricsToken && isMetricsToken(request.headers.authorization, this.settings)) {
      return undefined;
    }
    return this.enforceRateLimit(
      await this.tokens.authenticate(this.readToken(request, acceptsBasic)),
    );
  }

  /** Each operation on a socket is authenticated anew, so that a revoked token stops working. */
  async authenticateOperation(socket: SocketHandshake): Promise<Actor> {
    return this.enforceRateLimit(await this.identifySocket(socket));
  }

  async identifySocket(socket: SocketHandshake): Promise<Actor> {
    const headers = { ...socket.extra, authorization: readAuthorization(socket) };
    const request = { method: 'GET', headers };
    refuseUnlistedPage(request, this.settings);
    return this.tokens.authenticate(this.readToken(request));
  }

  private async enforceRateLimit(actor: Actor): Promise<Actor> {
    await this.rates.enforceLimit(actor.tokenId);
    return actor;
  }

  private readToken(request: BrowserRequest, acceptsBasic = false): string {
    const { publicUrl, noAuthToken, corsOrigins } = this.settings;
    const { authorization, origin = '' } = request.headers;
    // A page of another origin needs a token even with --no-auth.
    if (noAuthToken && !corsOrigins.includes(origin)) {
      return resolveNoAuthToken(noAuthToken, authorization);
    }
    const bearer = readCredential(authorization, 'bearer');
    if (bearer) return bearer;
    const basic = acceptsBasic && readCredential(authorization, 'basic');
    const token = basic ? readPassword(basic) : this.session.read(request.headers);
    if (token === undefined) {
      throw new Refusal(
        'UNAUTHENTICATED',
        'Sign in, or send a token in the header "Authorization: Bearer TOKEN".',
      );
    }
    refuseCrossSite(request, publicUrl);
    return token;
  }
}

/**
 * With --no-auth, a request acts as the owner. A token that it sends still counts, so that a
 * member's decision is never recorded as the owner's, even if their token was cut short.
 */
export function resolveNoAuthToken(ownerToken: string, authorization: string | undefined): string {
  const sent = authorization?.replace(/^bearer\s+/i, '');
  return sent?.startsWith(SECRET_PREFIX) ? sent : ownerToken;
}

/** A browser cannot set a WebSocket's headers, so the token may come as a parameter. */
function readAuthorization({ connectionParams = {}, extra: headers }: SocketHandshake) {
  const { authorization, Authorization, token } = connectionParams;
  const given = authorization ?? Authorization ?? token;
  if (typeof given !== 'string') return headers.authorization;
  return given.includes(' ') ? given : `Bearer ${given}`;
}

function readCredential(authorization: string | undefined, scheme: 'bearer' | 'basic') {
  const [, sentScheme, value] = /^(\w+) +(\S+)$/.exec(authorization ?? '') ?? [];
  return sentScheme?.toLowerCase() === scheme ? value : undefined;
}

function readPassword(basic: string): string {
  const pair = Buffer.from(basic, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}
