import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { fastifyMultipart } from '@fastify/multipart';
import { type Attachment, LIMITS, Refusal } from '@holdpoint/core';
import { type Files, createFileTooLargeRefusal, type Upload } from '@holdpoint/runs';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { sendProblem } from '../errors/send-problem';
import type { Operation } from '../openapi/operation';

const UPLOAD: Operation = {
  id: 'uploadFile',
  summary: "Store an image, a PDF or a text, for a run's fileIds",
  body: 'file',
  status: 201,
  response: z.object({
    id: z.string(),
    sha256: z.string(),
    name: z.string(),
    media_type: z.string(),
    size: z.int(),
  }),
};

const DOWNLOAD: Operation = {
  id: 'downloadFile',
  summary: 'A file that you uploaded, or one of a run that you may see',
  response: 'file',
};

/** A plugin of its own, so that no other route accepts a form. */
export function mountFiles(fastify: FastifyInstance, files: Files): void {
  void fastify.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    // Any other body is left unread, for `readUpload` to refuse in its own words.
    scope.addContentTypeParser('*', (_request, _body, done) => done(null));
    await scope.register(fastifyMultipart, { limits: { fileSize: LIMITS.fileBytes } });
    scope.setErrorHandler((error, _request, reply) => sendProblem(reply, error));

    scope.post(
      '/v1/files',
      { config: { access: 'agent:run:create' }, schema: { operation: UPLOAD } },
      async (request, reply) => {
        const upload = await readUpload(request);
        if (upload === 'too large') return refuseSize(reply);
        const { mediaType, ...file } = await files.store(request.actor, upload);
        return reply.status(201).send({ ...file, media_type: mediaType });
      },
    );

    scope.get<{ Params: { id: string } }>(
      '/v1/files/:id',
      { config: { access: 'agent:run:get' }, schema: { operation: DOWNLOAD } },
      async ({ actor, params }, reply) => {
        const file = await files.read(actor, params.id);
        return reply.headers(downloadHeaders(file)).send(file.content);
      },
    );
  });
}

function refuseSize(reply: FastifyReply): FastifyReply {
  const { code, message } = createFileTooLargeRefusal();
  return reply.status(413).send({ error: { code, message } });
}

/** Room for the form's boundaries and headers. */
const ENVELOPE_BYTES = 64 * 1024;
const ONE_FILE = { limits: { fileSize: LIMITS.fileBytes, files: 1, fields: 0 } };

/** Answers as soon as a file is known to be too large, without waiting for the rest of it. */
async function readUpload(request: FastifyRequest): Promise<Upload | 'too large'> {
  const declared = Number(request.headers['content-length']);
  if (declared > LIMITS.fileBytes + ENVELOPE_BYTES) return 'too large';
  const upload = await readSingleFile(request).catch(() => undefined);
  if (upload) return upload;
  throw new Refusal(
    'INVALID',
    'Send a whole multipart/form-data body with one file and no other field.',
  );
}

async function readSingleFile(request: FastifyRequest): Promise<Upload | 'too large' | undefined> {
  let upload: Upload | undefined;
  for await (const { file, filename } of request.files(ONE_FILE)) {
    const bytes = await Promise.race([buffer(file), once(file, 'limit')]);
    if (file.truncated || !Buffer.isBuffer(bytes)) return 'too large';
    upload = { name: filename, bytes };
  }
  return upload;
}

/** A file comes from the console's origin, so a browser must save it and never show or run it. */
function downloadHeaders({ name, mediaType }: Attachment): Record<string, string> {
  const ascii = name.replace(/[^\w .-]/g, '_');
  const encoded = encodeURIComponent(name).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return {
    'content-type': mediaType === 'text/plain' ? 'text/plain; charset=utf-8' : mediaType,
    'content-disposition': `attachment; filename="${ascii}"; filename*=UTF-8''${encoded}`,
    'x-content-type-options': 'nosniff',
    'content-security-policy': "default-src 'none'; sandbox",
    'cache-control': 'no-store',
  };
}
