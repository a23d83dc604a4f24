import { fastifyCors } from '@fastify/cors';
import type { FastifyInstance } from 'fastify';

const PREFLIGHT_CACHE_SECONDS = 600;

/** Lets pages of these origins read answers. Credentials are never allowed, so they need a token. */
export async function allowOrigins(fastify: FastifyInstance, origins: string[]): Promise<void> {
  if (origins.length === 0) return;
  await fastify.register(fastifyCors, {
    origin: origins,
    methods: ['GET', 'HEAD', 'POST', 'PATCH'],
    exposedHeaders: ['x-vercel-ai-ui-message-stream', 'content-disposition', 'retry-after'],
    maxAge: PREFLIGHT_CACHE_SECONDS,
    strictPreflight: false,
  });
  // A stream writes to the raw response, which knows nothing of the reply's headers.
  fastify.addHook('onRequest', (_request, reply, done) => {
    for (const [name, value] of Object.entries(reply.getHeaders())) {
      if (value !== undefined) reply.raw.setHeader(name, value);
    }
    done();
  });
}
