import { Settings } from '@holdpoint/config';
import { Keyring } from '@holdpoint/keys';
import { type AttemptSource, type Device, type OpenedSession, Sessions } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Cookie } from '../access/cookie';
import ipaddr from 'ipaddr.js';

const PURPOSE = 'device';
const LIFETIME_MS = 365 * 86_400_000;

/** Tells a browser that has signed in before from a stranger's. Its cookie opens nothing. */
@Injectable()
export class KnownDevices {
  private readonly cookie: Cookie;

  constructor(
    private readonly keyring: Keyring,
    { publicUrl }: Settings,
  ) {
    this.cookie = new Cookie('device', publicUrl);
  }

  remember(reply: FastifyReply, device: Device): void {
    const sealed = this.keyring.seal(JSON.stringify(device), PURPOSE);
    this.cookie.set(reply, sealed.toString('base64url'), new Date(Date.now() + LIFETIME_MS));
  }

  identify({ headers, ip }: FastifyRequest): AttemptSource {
    const sealed = Buffer.from(this.cookie.read(headers) ?? '', 'base64url');
    const text = this.keyring.open(sealed, PURPOSE);
    return { client: toClient(ip), device: text ? (JSON.parse(text) as Device) : undefined };
  }
}

/** One subscriber has a whole /64 of IPv6. A proxy may forward text that is no address. */
function toClient(ip: string): string {
  if (!ipaddr.isValid(ip)) return 'unknown';
  return ipaddr.process(ip).toByteArray().slice(0, 8).join('.');
}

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
