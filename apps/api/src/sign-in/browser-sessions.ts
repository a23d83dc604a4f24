import { Settings } from '@holdpoint/config';
import { type OpenedSession, Sessions } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Cookie } from '../access/cookie';
import { KnownDevices } from './known-devices';

/** Puts a session into the browser that asked, or takes it out. */
@Injectable()
export class BrowserSessions {
  private readonly cookie: Cookie;

  constructor(
    private readonly sessions: Sessions,
    private readonly devices: KnownDevices,
    { publicUrl }: Settings,
  ) {
    this.cookie = new Cookie('session', publicUrl);
  }

  async begin(reply: FastifyReply, { secret, expiresAt, device }: OpenedSession): Promise<void> {
    await this.endPresent(reply);
    this.cookie.set(reply, secret, expiresAt);
    if (device) this.devices.remember(reply, device);
  }

  async end(reply: FastifyReply): Promise<void> {
    await this.endPresent(reply);
    this.cookie.clear(reply);
  }

  private async endPresent({ request }: FastifyReply): Promise<void> {
    const secret = this.cookie.read(request.headers);
    if (secret) await this.sessions.end(secret);
  }
}
