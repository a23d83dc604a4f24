import { Settings } from '@holdpoint/config';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { refuseCrossSite } from '../access/cross-site';

/** No other site may sign a browser in or out, and no cache may keep the answer. */
@Injectable()
export class OwnPageGuard implements CanActivate {
  constructor(private readonly settings: Settings) {}

  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    const request = http.getRequest<FastifyRequest>();
    http.getResponse<FastifyReply>().header('cache-control', 'no-store');
    // A program that names no page at all is not a browser.
    if (request.headers.origin ?? request.headers['sec-fetch-site']) {
      refuseCrossSite(request, this.settings.publicUrl);
    }
    return true;
  }
}
