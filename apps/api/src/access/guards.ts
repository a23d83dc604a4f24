import { Refusal } from '@holdpoint/core';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { NO_SUCH_ROUTE } from '../errors/problem';
import { sendProblem } from '../errors/send-problem';
import type { RequestContext } from '../graphql/request-loader';
import type { RequestAuthenticator } from './request-authenticator';
import { type Access, ACCESS } from './requires';

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: Access;
    /** Lets a browser in by HTTP Basic, with the token as the password. */
    acceptsBasic?: boolean;
    /** Also lets in `HOLDPOINT_METRICS_TOKEN`, which is nobody's, so the route gets no actor. */
    acceptsMetricsToken?: boolean;
  }

  interface FastifyRequest {
    /** Set on every route that requires a permission. */
    actor: Actor;
  }
}

/**
 * Guards every HTTP route; one that declares no permission is closed. A hook, because a Nest guard
 * never sees the routes of Fastify plugins, and runs only after a stranger's body has been parsed.
 */
export function guardRoutes(fastify: FastifyInstance, authenticator: RequestAuthenticator): void {
  fastify.decorateRequest('actor');
  fastify.addHook('onRequest', async (request, reply) => {
    try {
      authenticator.checkSite(request.headers);
      if (!request.is404) await authorizeRoute(request, authenticator);
      else if (request.method !== 'GET') throw new Refusal('NOT_FOUND', NO_SUCH_ROUTE);
    } catch (error) {
      await sendProblem(reply, error);
    }
  });
}

async function authorizeRoute(
  request: FastifyRequest,
  authenticator: RequestAuthenticator,
): Promise<void> {
  const { access } = request.routeOptions.config;
  if (access === 'nothing') return;
  if (!access) throw new Refusal('FORBIDDEN', 'This route declares no permission.');
  const actor = await authenticator.authenticateRequest(request);
  if (!actor) return;
  request.actor = actor;
  authorize(actor, access);
}

/** Guards every query and mutation. One that declares no permission is closed. */
@Injectable()
export class ResolverGuard implements CanActivate {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext): boolean {
    // A controller's route has already passed `guardRoutes`.
    if (context.getType() === 'http') return true;

    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler());
    if (!access) throw new Refusal('FORBIDDEN', 'This operation declares no permission.');
    if (access !== 'nothing') authorize(context.getArgByIndex<RequestContext>(2).actor, access);
    return true;
  }
}
