import { InvitationAcceptor, Passwords } from '@holdpoint/tenancy';
import { Body, Controller, HttpCode, Post, Req, Res, UseGuards } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Requires } from '../access/requires';
import { parseRequest } from '../errors/parse-request';
import { BrowserSessions, KnownDevices } from './browser-sessions';
import { OwnPageGuard } from './own-page.guard';

const SignIn = z.object({ email: z.string(), password: z.string() });
const NewPassword = z.object({ password: z.string(), current: z.string().optional() });
const Invitation = z.object({ secret: z.string() });
const Acceptance = Invitation.extend({ password: z.string() });

@Controller('auth')
@UseGuards(OwnPageGuard)
export class PasswordController {
  constructor(
    private readonly browser: BrowserSessions,
    private readonly devices: KnownDevices,
    private readonly passwords: Passwords,
    private readonly acceptor: InvitationAcceptor,
  ) {}

  @Post('password')
  @HttpCode(204)
  @Requires('nothing')
  async signIn(@Body() body: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    const { email, password } = parseRequest(SignIn, body);
    const caller = this.devices.identify(reply.request);
    await this.browser.begin(reply, await this.passwords.signIn(email, password, caller));
  }

  @Post('password/set')
  @HttpCode(204)
  @Requires('organization:get')
  set(@Body() body: unknown, @Req() { actor }: FastifyRequest) {
    const { password, current } = parseRequest(NewPassword, body);
    return this.passwords.set(actor, password, current);
  }

  /** A POST, so that the secret is in no URL. */
  @Post('invitation')
  @HttpCode(200)
  @Requires('nothing')
  describe(@Body() body: unknown) {
    return this.acceptor.describe(parseRequest(Invitation, body).secret);
  }

  @Post('invitation/accept')
  @HttpCode(204)
  @Requires('nothing')
  async accept(@Body() body: unknown, @Res({ passthrough: true }) reply: FastifyReply) {
    const { secret, password } = parseRequest(Acceptance, body);
    await this.browser.begin(reply, await this.acceptor.accept(secret, password));
  }
}
