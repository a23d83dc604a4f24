import { Settings } from '@holdpoint/config';
import { Keyring } from '@holdpoint/keys';
import { type AttemptSource, type Device, type OpenedSession, Sessions } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Cookie } from '../access/cookie';
import ipaddr from 'ipaddr.js';

const DEVICE = 'device';
const DEVICE_LIFETIME_MS = 365 * 86_400_000;

/** Puts a session into the browser that asked, or takes it out. */
@Injectable()
export class BrowserSessions {
  private readonly sessionCookie: Cookie;
  /** Tells a browser that has signed in before from a stranger's. It opens nothing. */
  private readonly deviceCookie: Cookie;

  constructor(
    private readonly sessions: Sessions,
    private readonly keyring: Keyring,
    { publicUrl }: Settings,
  ) {
    this.sessionCookie = new Cookie('session', publicUrl);
    this.deviceCookie = new Cookie(DEVICE, publicUrl);
  }

  async begin(reply: FastifyReply, { secret, expiresAt, device }: OpenedSession): Promise<void> {
    await this.endPresent(reply);
    this.sessionCookie.set(reply, secret, expiresAt);
    if (!device) return;
    const sealed = this.keyring.seal(JSON.stringify(device), DEVICE).toString('base64url');
    this.deviceCookie.set(reply, sealed, new Date(Date.now() + DEVICE_LIFETIME_MS));
  }

  async end(reply: FastifyReply): Promise<void> {
    await this.endPresent(reply);
    this.sessionCookie.clear(reply);
  }

  identify({ headers, ip }: FastifyRequest): AttemptSource {
    const sealed = Buffer.from(this.deviceCookie.read(headers) ?? '', 'base64url');
    const text = this.keyring.open(sealed, DEVICE);
    return { client: toClient(ip), device: text ? (JSON.parse(text) as Device) : undefined };
  }

  private async endPresent({ request }: FastifyReply): Promise<void> {
    const secret = this.sessionCookie.read(request.headers);
    if (secret) await this.sessions.end(secret);
  }
}

/** One subscriber has a whole /64 of IPv6. A proxy may forward text that is no address. */
function toClient(ip: string): string {
  if (!ipaddr.isValid(ip)) return 'unknown';
  return ipaddr.process(ip).toByteArray().slice(0, 8).join('.');
}
