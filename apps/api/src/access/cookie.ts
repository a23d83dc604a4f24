import type { IncomingHttpHeaders } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import type { FastifyReply } from 'fastify';

/** A cookie that no script can read. */
export class Cookie {
  private readonly name: string;
  private readonly isSecure: boolean;

  constructor(purpose: 'session' | 'sign_in' | 'device', publicUrl: string) {
    this.isSecure = publicUrl.startsWith('https:');
    // With this prefix, a browser lets no other subdomain plant the cookie.
    this.name = `${this.isSecure ? '__Host-' : ''}holdpoint_${purpose}`;
  }

  read({ cookie }: IncomingHttpHeaders): string | undefined {
    return cookie === undefined ? undefined : fastifyCookie.parse(cookie)[this.name];
  }

  set(reply: FastifyReply, value: string, expires: Date): void {
    const options = { path: '/', httpOnly: true, sameSite: 'lax', secure: this.isSecure } as const;
    reply.header('set-cookie', fastifyCookie.serialize(this.name, value, { ...options, expires }));
  }

  clear(reply: FastifyReply): void {
    this.set(reply, '', new Date(0));
  }
}
