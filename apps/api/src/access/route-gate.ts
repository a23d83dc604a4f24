import { isMetricsToken, type Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import type { RequestRates } from '@holdpoint/queue';
import { type Actor, type Authenticator, authorize } from '@holdpoint/tenancy';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { NO_SUCH_ROUTE } from '../errors/problem';
import { sendProblem } from '../errors/send-problem';
import { tokenOf } from './credentials';
import { refuseForeignSite } from './no-auth';
import type { Access } from './requires';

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
export function installRouteGate(
  fastify: FastifyInstance,
  authenticator: Authenticator,
  rates: RequestRates,
  settings: Settings,
): void {
  fastify.decorateRequest('actor');
  fastify.addHook('onRequest', async (request, reply) => {
    try {
      if (settings.noAuthToken) refuseForeignSite(request.headers, settings.corsOrigins);
      if (!request.is404) await admit(request, authenticator, rates, settings);
      else if (request.method !== 'GET') throw new Refusal('NOT_FOUND', NO_SUCH_ROUTE);
    } catch (error) {
      await sendProblem(reply, error);
    }
  });
}

async function admit(
  request: FastifyRequest,
  authenticator: Authenticator,
  rates: RequestRates,
  settings: Settings,
): Promise<void> {
  const { access, acceptsBasic, acceptsMetricsToken } = request.routeOptions.config;
  if (access === 'nothing') return;
  if (!access) throw new Refusal('FORBIDDEN', 'This route declares no permission.');
  if (acceptsMetricsToken && isMetricsToken(request.headers.authorization, settings)) return;
  const token = tokenOf(request, settings, acceptsBasic);
  request.actor = await authenticator.authenticate(token);
  rates.admit(request.actor.tokenId);
  authorize(request.actor, access);
}
