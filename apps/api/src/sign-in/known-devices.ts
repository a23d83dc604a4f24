import { Settings } from '@holdpoint/config';
import { Keyring } from '@holdpoint/keys';
import type { Caller, Device } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import { Cookie } from '../access/cookie';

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

  identify({ headers, ip }: FastifyRequest): Caller {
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
