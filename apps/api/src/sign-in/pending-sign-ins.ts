import { Settings } from '@holdpoint/config';
import { Keyring } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Cookie } from '../access/cookie';
import type { Checks } from './identity-provider';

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
