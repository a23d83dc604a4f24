import { getTracing } from '@holdpoint/telemetry';
import type { FastifyInstance } from 'fastify';

/** Only members' requests are traced, so that no stranger can fill the receiver. */
export function traceRequests(fastify: FastifyInstance): void {
  const traces = getTracing();
  if (!traces) return;
  fastify.addHook('preHandler', (request, reply, done) => {
    const { url: route, config } = request.routeOptions;
    if (!route || config.access === 'nothing' || route === '/metrics') {
      done();
      return;
    }
    // The route and not the URL, whose query may hold a message.
    const span = traces.begin(`${request.method} ${route}`, {
      parent: request.headers.traceparent?.toString(),
      kind: 'SERVER',
      attributes: {
        'http.request.method': request.method,
        'http.route': route,
        'holdpoint.organization.id': request.actor.organizationId,
      },
    });
    reply.raw.once('close', () => {
      const { statusCode } = reply.raw;
      span.setAttribute('http.response.status_code', statusCode);
      traces.end(span, statusCode >= 500 ? String(statusCode) : undefined);
    });
    traces.runInSpan(span, done);
  });
}
