import { fastifyMultipart } from '@fastify/multipart';
import { LIMITS } from '@holdpoint/core';
import { type Files, fileTooLarge } from '@holdpoint/runs';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { sendProblem } from '../errors/send-problem';
import { downloadHeaders } from './download-headers';
import { readUpload } from './read-upload';

/** A plugin of its own, so that no other route accepts a form. */
export function mountFiles(fastify: FastifyInstance, files: Files): void {
  void fastify.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    // Any other body is left unread, for `readUpload` to refuse in its own words.
    scope.addContentTypeParser('*', (_request, _body, done) => done(null));
    await scope.register(fastifyMultipart, { limits: { fileSize: LIMITS.fileBytes } });
    scope.setErrorHandler((error, _request, reply) => sendProblem(reply, error));

    scope.post('/v1/files', { config: { access: 'agent:run:create' } }, async (request, reply) => {
      const upload = await readUpload(request);
      if (upload === 'too large') return refuseSize(reply);
      const { mediaType, ...file } = await files.store(request.actor, upload);
      return reply.status(201).send({ ...file, media_type: mediaType });
    });

    scope.get<{ Params: { id: string } }>(
      '/v1/files/:id',
      { config: { access: 'agent:run:get' } },
      async ({ actor, params }, reply) => {
        const file = await files.read(actor, params.id);
        return reply.headers(downloadHeaders(file)).send(file.content);
      },
    );
  });
}

function refuseSize(reply: FastifyReply): FastifyReply {
  const { code, message } = fileTooLarge();
  return reply.status(413).send({ error: { code, message } });
}
