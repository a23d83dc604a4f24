import { InvitationAcceptor, Passwords, Sessions, SignInLinks } from '@holdpoint/tenancy';
import { Body, Controller, Get, HttpCode, Post, Req, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Requires } from '../access/requires';
import { parseRequest } from '../errors/parse-request';
import { BrowserSessions } from './browser-sessions';
import { OwnPageGuard } from './own-page.guard';

const Link = z.object({ secret: z.string() });
const Switch = z.object({ organizationId: z.guid() });
const SignIn = z.object({ email: z.string(), password: z.string() });
const NewPassword = z.object({ password: z.string(), current: z.string().optional() });
const Acceptance = Link.extend({ password: z.string() });

@Controller('auth')
@UseGuards(OwnPageGuard)
export class SessionController {
  constructor(
    private readonly browser: BrowserSessions,
    private readonly sessions: Sessions,
    private readonly links: SignInLinks,
    private readonly passwords: Passwords,
    private readonly acceptor: InvitationAcceptor,
  ) {}

  @Get('session')
  @Requires('organization:get')
  async session(@Req() { actor }: FastifyRequest) {
    const signedInBy = await this.sessions.findSignInMethod(actor);
    return { email: actor.user.email, organizationId: actor.organizationId, signedInBy };
  }

  @Post('link')
  @HttpCode(204)
  @Requires('nothing')
  async redeem(@Body() body: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    await this.browser.begin(reply, await this.links.redeem(parseRequest(Link, body).secret));
  }

  @Post('switch')
  @HttpCode(204)
  @Requires('organization:get')
  async switch(@Body() body: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    const { organizationId } = parseRequest(Switch, body);
    const session = await this.sessions.switchTo(reply.request.actor, organizationId);
    await this.browser.begin(reply, session);
  }

  @Post('sign-out')
  @HttpCode(204)
  @Requires('nothing')
  signOut(@Res({ passthrough: true }) reply: FastifyReply) {
    return this.browser.end(reply);
  }

  @Post('password')
  @HttpCode(204)
  @Requires('nothing')
  async signIn(@Body() body: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    const { email, password } = parseRequest(SignIn, body);
    const caller = this.browser.identify(reply.request);
    await this.browser.begin(reply, await this.passwords.signIn(email, password, caller));
  }

  @Post('password/set')
  @HttpCode(204)
  @Requires('organization:get')
  setPassword(@Body() body: unknown, @Req() { actor }: FastifyRequest) {
    const { password, current } = parseRequest(NewPassword, body);
    return this.passwords.set(actor, password, current);
  }

  /** A POST, so that the secret is in no URL. */
  @Post('invitation')
  @HttpCode(200)
  @Requires('nothing')
  describeInvitation(@Body() body: unknown) {
    return this.acceptor.describe(parseRequest(Link, body).secret);
  }

  @Post('invitation/accept')
  @HttpCode(204)
  @Requires('nothing')
  async acceptInvitation(@Body() body: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    const { secret, password } = parseRequest(Acceptance, body);
    await this.browser.begin(reply, await this.acceptor.accept(secret, password));
  }
}
