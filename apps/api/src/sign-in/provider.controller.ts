import { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { Keyring } from '@holdpoint/keys';
import { InvitationAcceptor } from '@holdpoint/tenancy';
import {
  Controller,
  Get,
  Injectable,
  Logger,
  Query,
  Redirect,
  Res,
  UseGuards,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Cookie } from '../access/cookie';
import { Requires } from '../access/requires';
import { BrowserSessions } from './browser-sessions';
import { type Checks, IdentityProvider } from './identity-provider';
import { OwnPageGuard } from './own-page.guard';

const PURPOSE = 'sign-in';
const LIFETIME_MS = 600_000;

interface Pending {
  checks: Checks;
  next: string;
}

/** Kept sealed in the browser while it is at the provider, so any API process can take it back. */
@Injectable()
export class PendingSignIns {
  private readonly cookie: Cookie;

  constructor(
    private readonly keyring: Keyring,
    { publicUrl }: Settings,
  ) {
    this.cookie = new Cookie('sign_in', publicUrl);
  }

  keep(reply: FastifyReply, pending: Pending): void {
    const endsAt = Date.now() + LIFETIME_MS;
    const sealed = this.keyring.seal(JSON.stringify({ ...pending, endsAt }), PURPOSE);
    this.cookie.set(reply, sealed.toString('base64url'), new Date(endsAt));
  }

  take(reply: FastifyReply): Pending | undefined {
    const sealed = Buffer.from(this.cookie.read(reply.request.headers) ?? '', 'base64url');
    this.cookie.clear(reply);
    const text = this.keyring.open(sealed, PURPOSE);
    if (text === undefined) return undefined;
    const pending = JSON.parse(text) as Pending & { endsAt: number };
    return pending.endsAt > Date.now() ? pending : undefined;
  }
}

/** It must fit into a cookie. */
const Next = z.string().max(2000).catch('/');

type Problem = 'expired' | 'unverified' | 'not_invited' | 'provider';

@Controller('auth')
@UseGuards(OwnPageGuard)
export class ProviderController {
  private readonly logger = new Logger('SignIn');

  constructor(
    private readonly provider: IdentityProvider,
    private readonly pending: PendingSignIns,
    private readonly acceptor: InvitationAcceptor,
    private readonly browser: BrowserSessions,
    private readonly settings: Settings,
  ) {}

  @Get('methods')
  @Requires('nothing')
  methods() {
    return { hasProvider: this.settings.oidc !== undefined };
  }

  @Get('oidc/start')
  @Redirect()
  @Requires('nothing')
  async start(@Query('next') asked: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    const next = Next.parse(asked);
    try {
      const { url, checks } = await this.provider.begin();
      this.pending.keep(reply, { checks, next });
      return { url: url.href };
    } catch (error) {
      return signInPage(next, this.toProblem(error));
    }
  }

  @Get('oidc/callback')
  @Redirect()
  @Requires('nothing')
  async callback(@Res({ passthrough: true }) reply: FastifyReply) {
    const pending = this.pending.take(reply);
    if (!pending) return signInPage('/', 'expired');
    try {
      const { search } = new URL(reply.request.url, this.settings.publicUrl);
      const email = await this.provider.fetchVerifiedEmail(search, pending.checks);
      if (!email) return signInPage(pending.next, 'unverified');
      await this.browser.begin(reply, await this.acceptor.signInVerified(email));
      return signInPage(pending.next);
    } catch (error) {
      return signInPage(pending.next, this.toProblem(error));
    }
  }

  private toProblem(error: unknown): Problem {
    if (error instanceof Refusal && error.code === 'FORBIDDEN') return 'not_invited';
    const { error: providerError } = Object(error) as { error?: unknown };
    this.logger.warn({ err: error, providerError }, 'Single sign-on failed');
    return 'provider';
  }
}

/** That page sends a signed-in browser on to `next`, and is the one place that checks it. */
function signInPage(next: string, problem?: Problem) {
  const query = new URLSearchParams({ next, ...(problem && { problem }) });
  return { url: `/sign-in?${query.toString()}` };
}
