import { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { Admissions } from '@holdpoint/tenancy';
import { Controller, Get, Logger, Query, Redirect, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Requires } from '../access/requires';
import { BrowserSessions } from './browser-sessions';
import { IdentityProvider } from './identity-provider';
import { OwnPageGuard } from './own-page.guard';
import { PendingSignIns } from './pending-sign-ins';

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
    private readonly admissions: Admissions,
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
      return signInPage(next, this.problemOf(error));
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
      const email = await this.provider.verifiedEmail(search, pending.checks);
      if (!email) return signInPage(pending.next, 'unverified');
      await this.browser.begin(reply, await this.admissions.admitVerified(email));
      return signInPage(pending.next);
    } catch (error) {
      return signInPage(pending.next, this.problemOf(error));
    }
  }

  private problemOf(error: unknown): Problem {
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
