import { Sessions, SignInLinks } from '@holdpoint/tenancy';
import { Body, Controller, Get, HttpCode, Post, Req, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Requires } from '../access/requires';
import { parseRequest } from '../errors/parse-request';
import { BrowserSessions } from './browser-sessions';
import { OwnPageGuard } from './own-page.guard';

const Link = z.object({ secret: z.string() });
const Switch = z.object({ organizationId: z.guid() });

@Controller('auth')
@UseGuards(OwnPageGuard)
export class SessionController {
  constructor(
    private readonly browser: BrowserSessions,
    private readonly sessions: Sessions,
    private readonly links: SignInLinks,
  ) {}

  @Get('session')
  @Requires('organization:get')
  async session(@Req() { actor }: FastifyRequest) {
    const signedInBy = await this.sessions.methodOf(actor);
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
}
