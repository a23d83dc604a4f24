import { excessIn, Refusal } from '@holdpoint/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';

/** For a route that anyone can reach. */
const STRANGERS_BODY_BYTES = 64 * 1024;

/** Fastify's own JSON parser, behind the limits that keep a body cheap to read. */
export function limitBodies(fastify: FastifyInstance): void {
  const parse = fastify.getDefaultJsonParser('error', 'error');
  fastify.addContentTypeParser<string>(
    'application/json',
    { parseAs: 'string' },
    (request, text, done) => {
      const fault = faultIn(request, text);
      if (fault) done(new Refusal('INVALID', `The request body ${fault}.`));
      else void parse(request, text, done);
    },
  );
  fastify.addHook('onRoute', (route) => {
    if (route.config?.access === 'nothing') route.bodyLimit = STRANGERS_BODY_BYTES;
  });
}

function faultIn({ headers }: FastifyRequest, text: string): string | undefined {
  const { 'content-encoding': encoding = 'identity' } = headers;
  return encoding === 'identity' ? excessIn(text) : 'is compressed. Send it as it is';
}
